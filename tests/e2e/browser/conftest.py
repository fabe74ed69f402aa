import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import PATIENCE, Server, environment
from tests.support.standins.models import StandIn

SECRET = "senha-de-teste-é"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    """CHROMIUM, one on PATH, or else the one that `playwright install chromium` fetched."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def builtin(_isolated, tmp_path_factory):
    with Server(environment(tmp_path_factory.mktemp("builtin") / "home")) as server:
        yield server


@pytest.fixture(scope="session")
def vendor():
    with StandIn() as vendor:
        yield vendor


@pytest.fixture(scope="session")
def guarded(_isolated, vendor, tmp_path_factory):
    """With a model, a sandbox and a secret."""
    settings = vendor.environment("openai") | {"AUTH_SECRET": SECRET, "SANDBOX": "local"}
    with Server(environment(tmp_path_factory.mktemp("guarded") / "home", **settings)) as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens a server's page. A console error, dialog or request to another host fails the test."""
    contexts, faults = [], []

    def visit(server, *, expected_statuses=(), **options):
        def heard(message):
            is_expected = any(f"status of {status}" in message.text for status in expected_statuses)
            if message.type in ("error", "warning") and not is_expected:
                faults.append(message.text)

        def route(route):
            faults.append(route.request.url)
            route.abort()

        contexts.append(browser.new_context(locale="pt-BR", base_url=server.url, **options))
        contexts[-1].route(lambda url: not url.startswith(server.url), route)
        page = contexts[-1].new_page()
        page.on("console", heard)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda box: box.accept() if box.type == "confirm" else faults.append(box))
        page.goto("/")
        if server.headers and 401 not in expected_statuses:
            page.get_by_label("Senha de acesso").fill(SECRET)
            page.keyboard.press("Enter")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
