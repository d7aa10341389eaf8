"""Headless Chromium for tests. UBONGO_REQUIRE_BROWSER=1 makes its absence a failure."""

import os
import shutil
from contextlib import contextmanager

import pytest

# The browser finds this name on loopback, and yet treats it as it would another computer's.
INSECURE_HOST = "games.test"
ARGUMENTS = [
    "--disable-background-networking",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
]


def unavailable(reason):
    if os.environ.get("UBONGO_REQUIRE_BROWSER") == "1":
        pytest.fail(f"{reason}, and UBONGO_REQUIRE_BROWSER=1")
    pytest.skip(reason)


@contextmanager
def chromium():
    """The browser on PATH. Keep it no longer than a module: Playwright runs an event loop."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        unavailable("there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable("playwright is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=ARGUMENTS)
        yield browser
        browser.close()
