import functools
import shutil

import pytest

from mcp2hdl import explain

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
example_page = functools.cache(explain)


@pytest.fixture(scope="package")
def window(need):
    need("chromium", module="playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        browser.close()


@pytest.fixture
def visit(window, tmp_path):
    """visit(spec): its page, in the browser. Any console message or request for more fails the test."""
    complaints = []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "dialog": lambda dialog: (complaints.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.is_navigation_request() or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        window.on(event, listener)

    def open_page(spec, width=1000):
        text = example_page(spec) if isinstance(spec, str) else explain(spec)
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        window.set_viewport_size({"width": width, "height": 700})
        window.goto((tmp_path / "page.html").as_uri())
        assert not complaints
        return window

    yield open_page
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert not complaints
