"""What a user does on the page, and what every view must pass."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

ELECTION = "Analise o impacto da eleição americana de 2024 no dólar"
LINKS = "![a](http://x.example/a.png) [b](javascript:alert(3))"
HOSTILE = f"<img src=x onerror=alert(1)><script>alert(2)</script> {LINKS}"
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True}
ON_BOTH = pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "dark phone"])
PRICES = b"Data;Fechamento\n10/03/2025;5,80\n11/03/2025;5,81\n12/03/2025;58,2\n13/03/2025;5,79\n"


def ask(page, question):
    answers = page.locator(".turns > li")
    before = answers.count()
    page.get_by_label("Sua pergunta").fill(question)
    page.keyboard.press("Enter")
    return answers.nth(before)


def examine(page, name):
    """No serious fault for axe, and nothing wider than the window. SCREENSHOTS keeps a picture."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(
            path=Path(folder, f"{name}-{page.viewport_size['width']}.png"), animations="disabled"
        )
    violations = Axe().run(page).response["violations"]
    serious = [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] != "minor"]
    assert not serious, serious
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, target):
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard never got there")


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def pick_file(page, name, content):
    upload = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Arquivo", exact=True).set_input_files(upload)


def lose_once(page, pattern):
    """Returns a list that gets the address of the request, once it has been lost."""
    lost = []
    page.route(pattern, lambda route: lost.append(route.request.url) or route.abort(), times=1)
    return lost
