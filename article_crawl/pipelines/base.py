"""What the pipelines share."""

from typing import Any, ClassVar, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.frontier.scheduler import FrontierScheduler, scheduler_of


class Postponed(DropItem):
    """This page is left to the next run, or to the worker that has taken its host."""

    def __init__(self) -> None:
        super().__init__("Left to the next run", log_level="DEBUG")


class Stage:
    """A pipeline that takes items of one type, and passes all others on."""

    takes: ClassVar[type]

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.config = Config.from_settings(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def scheduler(self) -> FrontierScheduler:
        return scheduler_of(self.crawler)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, self.takes):
            return item
        try:
            return await self.process(item)
        except CrawlError as error:  # such as a full disk, which is not this page's fault
            self.scheduler.stop(error)
            raise Postponed from error

    async def process(self, item: Any) -> Any:
        raise NotImplementedError
