"""A real browser with no network."""

import os
import shutil
from contextlib import contextmanager, nullcontext

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="needs chromium, or CHROMIUM")


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@contextmanager
def opened(file, browser=None, **device):
    """Without a browser to share, it starts its own."""
    with nullcontext(browser) if browser else chromium() as running, running.new_page(offline=True, **device) as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: not request.url.startswith("file:") and faults.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert faults == []
