"""What the pipelines share."""

from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.scheduler import scheduler_of

_POOLS: WeakKeyDictionary[Crawler, WorkerPool] = WeakKeyDictionary()


class FetchPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.config = Config.from_settings(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def pool(self) -> WorkerPool:
        """All pipelines share one."""
        if self.crawler not in _POOLS:
            _POOLS[self.crawler] = WorkerPool.for_reading(self.config)
        return _POOLS[self.crawler]

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Fetch):
            return item
        try:
            return await self.process_fetch(item)
        except CrawlError as error:  # such as a full disk, which is not this page's fault
            scheduler_of(self.crawler).stop(error)
            raise DropItem(str(error), log_level="DEBUG") from error

    async def process_fetch(self, fetch: Fetch) -> Any:
        raise NotImplementedError
