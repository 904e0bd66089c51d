"""Shows downloaded pages in Chromium. Playwright is imported, and its processes start, only when a tab opens."""

from article_crawl.download.browser.failures import BrowserLost, NoBrowser, RenderFailure
from article_crawl.download.browser.keeper import Browser
from article_crawl.download.browser.tab import Tab
from article_crawl.download.chromium import INSTALL_ADVICE

__all__ = ["INSTALL_ADVICE", "Browser", "BrowserLost", "NoBrowser", "RenderFailure", "Tab"]
