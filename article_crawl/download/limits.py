"""Keeps downloads to what a news crawler can use."""

import re
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

LARGEST_SITEMAP = 50 * 1024 * 1024  # the sitemap protocol's own limit
_MEDIA = re.compile(
    rb"\s*(?:(?:image|audio|video|font)/|application/(?:pdf|zip|msword|vnd\.(?:ms-|openxml|oasis)))", re.I
)


class DownloadLimits:
    def __init__(self, largest: int) -> None:
        self._largest = largest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        limits = cls(crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        crawler.signals.connect(limits._stop_media, signals.headers_received)
        return limits

    def process_request(self, request: Request) -> None:
        is_sitemap = self._largest and request.meta.get("is_sitemap")
        request.meta.setdefault(
            "download_maxsize", max(self._largest, LARGEST_SITEMAP) if is_sitemap else self._largest
        )

    def _stop_media(self, headers: Headers, request: Request) -> None:
        # Part of a compressed body could not be decoded, and sitemaps come under every wrong type.
        is_stoppable = b"Content-Encoding" not in headers and not request.meta.get("is_sitemap")
        if is_stoppable and _MEDIA.match(headers.get(b"Content-Type") or b""):
            raise StopDownload(fail=False)
