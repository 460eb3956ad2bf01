import shutil
from functools import cache
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient

from gridhunt_coordinator.clients.local import LocalClient
from gridhunt_coordinator.store.home import Home
from gridhunt_coordinator.web.app import create_app
from gridhunt_coordinator.web.server import listen, web_server

_PATIENCE_MS = 180_000  # only stops a hang: a first job compiles its kernels


@pytest.fixture
def store():
    return LocalClient(Home.find(None))


@cache
def _app(token, loopback):
    """Building one takes longer than most tests, so they share it, and point its client at their own stores."""
    client = LocalClient(Home.find(None))
    return client, create_app(client, token, loopback=loopback)


@pytest.fixture
def web(store):
    """Makes a client of the application, in this process and with no scheduler. It knows only the default token."""

    def connect(token=None, loopback=True):
        client, app = _app(token or "owner", loopback)
        client.home, headers = store.home, {"Authorization": "Bearer owner"}
        return TestClient(app, base_url="http://localhost:8000", headers={} if token else headers)

    return connect


@pytest.fixture
def site(store):
    """The pages on a real port, served by this process with no scheduler: a `url`, and a `link` that signs in."""
    store.home.prepare()
    with listen("127.0.0.1", 0, None) as listener, web_server(store.home, listener, None) as (url, sign_in):
        yield SimpleNamespace(url=url, link=f"{url}/{sign_in}", token=sign_in.removeprefix("#token="))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need chromium: `make test` installs it"
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    """A script's error, a breach of the content policy or a request to another host fails the test."""
    faults = []

    def note_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:")):
            faults.append(request.url)

    with browser.new_context() as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", note_request)
        yield page
    assert faults == []
