import os
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.serving import PATIENCE, Server, environment
from tests.support.standins.models import APPROVAL, DRAFT, PLAN, StandIn
from tests.support.standins.webhook import Webhook

SECRET = "senha-de-teste-à"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    """CHROMIUM, one on PATH, or else the one that `playwright install chromium` fetched."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def webhook():
    with Webhook() as webhook:
        yield webhook


@pytest.fixture(scope="session")
def builtin(_isolated, webhook, tmp_path_factory):
    settings = {"NOTIFY_CHANNELS": f"mesa={webhook.channel('mesa')}", "NOTIFY_ATTEMPTS": "1"}
    with Server(environment(tmp_path_factory.mktemp("builtin") / "home", **settings)) as server:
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

    def visit(server, *, expected_statuses=(), loses_requests=False, **options):
        def heard(message):
            is_expected = any(f"status of {status}" in message.text for status in expected_statuses)
            is_expected |= loses_requests and bool(re.search("net::ERR|WebSocket", message.text))
            if message.type in ("error", "warning") and not is_expected:
                faults.append(message.text)

        def route(route):
            faults.append(route.request.url)
            route.abort()

        contexts.append(browser.new_context(locale="pt-BR", base_url=server.url, **options))
        # A function in place of the pattern would hold every request while a test is not
        # calling Playwright.
        contexts[-1].route(re.compile(f"^(?!{re.escape(server.url)}/)"), route)
        page = contexts[-1].new_page()
        page.on("console", heard)
        page.on("pageerror", faults.append)
        page.confirmed = []

        def confirm(box):
            (page.confirmed if box.type == "confirm" else faults).append(box.message)
            box.accept()

        page.on("dialog", confirm)
        page.goto("/")
        if server.headers and 401 not in expected_statuses:
            page.get_by_label("Senha de acesso").fill(SECRET)
            page.keyboard.press("Enter")
            expect(page.get_by_role("navigation")).to_be_visible()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def script(vendor):
    vendor.script(planner=[PLAN], writer=[DRAFT], verifier=[APPROVAL])
    return vendor.script


@pytest.fixture
def held():
    """`held(reply)` waits for `held.go_on()` before it is given."""
    turns = threading.Semaphore(0)

    def held(reply):
        return lambda *_: turns.acquire(timeout=PATIENCE) and reply

    held.go_on = turns.release
    yield held
    turns.release(10)
