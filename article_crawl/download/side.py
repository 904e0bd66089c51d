"""Downloads that belong to no lease, such as a rendered page's scripts."""

import asyncio

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.http import Response

from article_crawl.frontier.scheduler import scheduler_of

POLL_SECONDS = 0.01


async def download_now(engine: ExecutionEngine, request: Request) -> Response:
    """Through the downloader's middlewares, but in no host's slot. Unlike the engine's own way, it can be cancelled."""
    downloader = engine.downloader
    result: Response | Request = request
    while isinstance(result, Request):
        result = await downloader.middleware.download_async(downloader.handlers.download_request_async, result)
    return result


class SideDownloads:
    """They count towards CONCURRENT_REQUESTS."""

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
                return await download_now(self._crawler.engine, request)
            finally:
                self._open -= 1
