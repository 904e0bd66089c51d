"""Sums a run up when it ends, for the other extensions and the command."""

import time
from collections import Counter
from dataclasses import replace
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter

from article_crawl.analysis.summary import Summary, summarize
from article_crawl.core.errors import CrawlError
from article_crawl.extensions.feeds import Feeds
from article_crawl.frontier.messages import Mode
from article_crawl.frontier.scheduler import FrontierScheduler, frontier_closed, frontier_closing

crawl_ended = object()  # a Scrapy signal, sent with `summary` once the store and the feeds are closed


class RunSummary:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._started_at = time.monotonic()
        crawler.signals.connect(self._sum_up, frontier_closing)
        crawler.signals.connect(self._note_error, frontier_closed)
        crawler.signals.connect(self._announce_unless_feeding, signals.spider_closed)
        crawler.signals.connect(self._announce, signals.feed_exporter_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _sum_up(self, scheduler: FrontierScheduler, reason: str) -> None:
        backend, seconds = scheduler.backend, time.monotonic() - self._started_at
        spider: Any = self._crawler.spider
        self._summary = Summary(reason, seconds, backend.outcomes.stats, Counter(), [], [], None, None)
        with scheduler.stopping_on_error(), backend.store.database.explained_errors():
            is_recrawl = backend.mode is not Mode.COLLECT
            summary = summarize(backend.store, reason, backend.outcomes.stats, seconds, backend.now(), is_recrawl)
            self._summary = replace(summary, unrendered=backend.rendering.backlog()).with_report(spider.report())

    def _note_error(self, error: CrawlError | None) -> None:
        if error:
            self._summary = replace(self._summary, error=str(error))

    async def _announce_unless_feeding(self) -> None:
        if not self._crawler.get_extension(FeedExporter):
            await self._announce()

    async def _announce(self) -> None:
        summary, feeds = self._summary, self._crawler.get_extension(Feeds)
        if feeds and feeds.error and str(feeds.error) != summary.error:
            summary = replace(summary, error=f"{summary.error or ''} {feeds.error}".lstrip())
        await self._crawler.signals.send_catch_log_async(crawl_ended, summary=summary)
