"""Keeps downloads to what a news crawler can use."""

import re
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from article_crawl.core.config import Config
from article_crawl.extraction.discovery.formats import MAX_LISTING_BYTES

_MEDIA = re.compile(
    rb"\s*(?:(?:image|audio|video|font)/|application/(?:pdf|zip|msword|vnd\.(?:ms-|openxml|oasis)))", re.I
)


class DownloadLimits:
    """Downloader middleware. `meta["is_listing"]` marks a robots.txt, sitemap or feed."""

    def __init__(self, largest: int) -> None:
        self._largest = largest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        limits = cls(Config.from_settings(crawler.settings).largest_response)
        crawler.signals.connect(limits._stop_media, signals.headers_received)
        return limits

    def process_request(self, request: Request) -> None:
        is_listing = self._largest and request.meta.get("is_listing")
        request.meta.setdefault(
            "download_maxsize", max(self._largest, MAX_LISTING_BYTES) if is_listing else self._largest
        )

    def _stop_media(self, headers: Headers, request: Request) -> None:
        # A compressed body is never stopped, as a part of it would fail to decode. Nor is a listing, as servers
        # often give those a wrong Content-Type.
        is_stoppable = b"Content-Encoding" not in headers and not request.meta.get("is_listing")
        if is_stoppable and _MEDIA.match(headers.get(b"Content-Type") or b""):
            raise StopDownload(fail=False)
