"""Stores a page, its links and its outcome in one transaction."""

from scrapy.exceptions import DropItem

from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.scheduler import scheduler_of
from article_crawl.pipelines.base import FetchPipeline
from article_crawl.records import Record


class CommitPipeline(FetchPipeline):
    async def process_fetch(self, fetch: Fetch) -> Record:
        article = scheduler_of(self.crawler).settle(fetch)
        if article is None:
            raise DropItem("Stored, but no new article", log_level="DEBUG")
        return article
