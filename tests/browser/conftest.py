import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.serving import Server

NAMES = ("chromium", "chromium-browser", "google-chrome", "msedge")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHARTMARK_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        missing = "No Chromium on PATH; install it, or set CHARTMARK_BROWSER"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def serve():
    """Starts servers for projects, and stops them after the test."""
    with ExitStack() as servers:
        yield lambda project, port=0: servers.enter_context(Server(project, port))


@pytest.fixture
def context(browser):
    """Tabs that fail the test on a script error, a policy violation or an outside request."""
    faults = []

    def on_console(message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", on_console)
        context.on("request", on_request)
        yield context
    assert not faults


@pytest.fixture
def page(context):
    return context.new_page()
