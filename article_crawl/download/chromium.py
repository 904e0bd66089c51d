"""Finds a Chromium to render with, without starting anything."""

import os
import shutil
from pathlib import Path

from article_crawl.core.errors import InputError

NOT_FOUND = "no browser was found"
INSTALL_ADVICE = (
    "install Chromium (`apt install chromium-headless-shell` or `playwright install chromium`),"
    " or name one with -s BROWSER_PATH=FILE"
)
_CACHES = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright")
_IN_CACHE = (
    "chromium_headless_shell-*/*/*headless?shell",
    "chromium-*/*/chrome",
    "chromium-*/*/*.app/Contents/MacOS/*",
)
_COMMANDS = (
    *("chromium-headless-shell", "chrome-headless-shell"),  # they take half the time
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium(named: str) -> str | None:
    """The program that BROWSER_PATH names, or else Playwright's own, or else one on the PATH."""
    if named:
        if found := shutil.which(str(Path(named).expanduser())):
            return found
        raise InputError(f"BROWSER_PATH must name a program, and {named} is none.")
    return _installed_by_playwright() or next(filter(None, map(shutil.which, _COMMANDS)), None)


def _installed_by_playwright() -> str | None:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    for cache in [chosen] if chosen else _CACHES:
        for pattern in _IN_CACHE:
            programs = [path for path in Path(cache).expanduser().glob(pattern) if os.access(path, os.X_OK)]
            if programs:
                return str(max(programs, key=lambda path: path.stat().st_mtime))
    return None
