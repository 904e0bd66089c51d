"""Downloads that belong to no lease, such as a rendered page's scripts."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from article_crawl.frontier.scheduler import scheduler_of

POLL_SECONDS = 0.01


class SideDownloads:
    """They pass the downloader's middlewares and count towards CONCURRENT_REQUESTS, but wait in no host's slot."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._open = 0

    async def download(self, request: Request) -> Response:
        downloader = self._crawler.engine.downloader
        with scheduler_of(self._crawler).side_request():
            while len(downloader.active) + self._open >= downloader.total_concurrency:
                await asyncio.sleep(POLL_SECONDS)
            self._open += 1
            try:
                result: Response | Request = request
                while isinstance(result, Request):
                    result = await downloader.middleware.download_async(
                        downloader.handlers.download_request_async, result
                    )
                return result
            finally:
                self._open -= 1
