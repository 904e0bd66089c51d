"""What the kinds of work share that go through a site's lists beside the downloads."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from article_crawl.frontier.backend import RETRY_ROUND_SECONDS
from article_crawl.frontier.scheduler import FrontierScheduler, scheduler_of


class Walks:
    """What is due is in the store, and stays due if its walk is cut short. Each site has one walk at a time."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._is_on = False
        self._walking: set[int] = set()  # sites
        self._tasks: set[asyncio.Future[None]] = set()
        crawler.signals.connect(self._on_open, signals.spider_opened)

    @property
    def _scheduler(self) -> FrontierScheduler:
        return scheduler_of(self._crawler)

    async def close(self) -> None:
        self._is_on = False
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _begin(self) -> None:
        raise NotImplementedError

    def _start_due(self) -> None:
        raise NotImplementedError

    def _on_open(self) -> None:
        scheduler = self._scheduler
        # The checker has no frontier, and a search or a URL list wants single pages.
        self._is_on = hasattr(scheduler, "backend") and not scheduler.backend.store.queue.job
        if self._is_on:
            with scheduler.stopping_on_error():
                self._begin()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := self._scheduler.in_background(work))
        task.add_done_callback(self._tasks.discard)

    async def _keep_finding(self, make_due: Callable[[float], None]) -> None:
        with self._scheduler.stopping_on_error():
            while True:
                await asyncio.sleep(RETRY_ROUND_SECONDS)
                self._scheduler.transact(make_due)
                self._start_due()
