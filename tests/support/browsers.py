"""One small interface to a tab of headless Chromium or Firefox."""

import shutil
import time
from contextlib import contextmanager

import pytest

_PATIENCE = 30  # seconds
# Firefox keeps its window wider than a telephone, so there the page itself is narrowed too.
_NARROWED = "document.documentElement.style.width = '{}px'"


class Tab:
    """`run` evaluates an expression in the page. `$` is querySelector there, and `$$` gives an array."""

    def __init__(self, evaluate, visit, resize, back, reload):
        self._evaluate, self._visit, self._resize, self.back, self.reload = evaluate, visit, resize, back, reload

    def open(self, address, width=1100):
        self._visit("about:blank")
        self._resize(width, 700)
        self._visit(address)
        if self.run("innerWidth") > width:
            self.run(_NARROWED.format(width))

    def run(self, expression):
        helpers = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
        return self._evaluate(f"(() => {{ {helpers} return {expression}; }})()")

    def comes_true(self, expression):
        """Scrolling and history settle some frames after their cause."""
        end = time.monotonic() + _PATIENCE
        while not (is_true := self.run(expression)) and time.monotonic() < end:
            time.sleep(0.05)
        return is_true


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def chromium_tab():
    with chromium() as browser:
        page = browser.new_page()

        def resize(width, height):
            page.set_viewport_size({"width": width, "height": height})

        yield Tab(page.evaluate, page.goto, resize, page.go_back, page.reload)


@contextmanager
def firefox_tab(log):
    """Playwright drives only its own build of Firefox."""
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (path := shutil.which("firefox-esr")):
        pytest.skip("Firefox is not installed")
    client = driver.Marionette(bin=path, headless=True, port=0, gecko_log=str(log))
    try:
        client.start_session()
        yield Tab(
            lambda expression: client.execute_script(f"return {expression}", sandbox=None),
            client.navigate,
            lambda width, height: client.set_window_rect(width=width, height=height),
            client.go_back,
            client.refresh,
        )
    finally:
        client.cleanup()
