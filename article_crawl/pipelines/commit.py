"""Stores a page, its links and its outcome in one transaction, which pages that finish together share."""

import asyncio

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from article_crawl.core.errors import CrawlError
from article_crawl.core.records import Record
from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.scheduler import scheduler_of
from article_crawl.pipelines.base import FetchPipeline

Waiting = tuple[Fetch, "asyncio.Future[Record | None]"]


class CommitPipeline(FetchPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._group: list[Waiting] = []

    async def process_fetch(self, fetch: Fetch) -> Record:
        loop = asyncio.get_running_loop()
        stored: asyncio.Future[Record | None] = loop.create_future()
        if not self._group:
            loop.call_soon(self._commit_group)  # after all pages of this round of the loop
        self._group.append((fetch, stored))
        if (article := await stored) is None:
            raise DropItem("Stored, but no new article", log_level="DEBUG")
        return article

    def _commit_group(self) -> None:
        group = [(fetch, stored) for fetch, stored in self._group if not stored.cancelled()]
        self._group.clear()
        if scheduler_of(self.crawler).backend.store.database.is_shared:  # a transaction locks one site
            for waiting in group:
                self._commit([waiting])
        else:
            self._commit(group)

    def _commit(self, group: list[Waiting]) -> None:
        try:
            articles = scheduler_of(self.crawler).settle([fetch for fetch, _ in group])
        except Exception as error:
            for waiting in group:
                if len(group) > 1 and not isinstance(error, CrawlError):  # only the page at fault must fail
                    self._commit([waiting])
                else:
                    waiting[1].set_exception(error)
        else:
            for fetch, stored in group:
                stored.set_result(articles.get(fetch.lease.id))
