"""Puts the frontier's and extraction's figures into Scrapy's stats, and the run's summary into a file."""

import asyncio
import json
import logging
from collections import Counter
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from article_crawl.analysis.files import replacing
from article_crawl.analysis.summary import Summary
from article_crawl.core.errors import StorageError
from article_crawl.core.records import Outcome
from article_crawl.extensions.summary import crawl_ended
from article_crawl.frontier.scheduler import frontier_closed, scheduler_of
from article_crawl.frontier.stats import RunStats

logger = logging.getLogger(__name__)

REFRESH_SECONDS = 10


class Figures:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._ticker: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, frontier_closed)
        crawler.signals.connect(self._finish, crawl_ended)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        self._ticker = asyncio.ensure_future(self._tick())

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            backend = scheduler_of(self._crawler).backend
            self._set_stats(backend.outcomes.stats, backend.store.tallies.of_run())

    def _stop(self) -> None:
        if self._ticker:
            self._ticker.cancel()

    def _finish(self, summary: Summary) -> None:
        self._set_stats(summary.work, summary.collection)
        if path := scheduler_of(self._crawler).backend.config.summary_file:
            try:
                with replacing(path.expanduser()) as file:
                    file.write(json.dumps(summary_of(self._crawler, summary), indent=2).encode() + b"\n")
            except StorageError as error:
                logger.warning("%s", error)

    def _set_stats(self, work: RunStats, outcomes: Counter[Outcome]) -> None:
        for name, value in {"frontier/waiting": outcomes[Outcome.WAITING], **work.figures()}.items():
            self._crawler.stats.set_value(name, value)


def summary_of(crawler: Crawler, summary: Summary) -> dict[str, object]:
    return {"spider": crawler.spidercls.name, **summary.as_json(crawler.stats.get_value("downloader/request_count", 0))}
