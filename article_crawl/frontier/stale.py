"""Holds back the requests of a worker that was paused until its hosts had passed to others."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured

from article_crawl.frontier.backend import NO_SITE
from article_crawl.frontier.scheduler import scheduler_of


class StaleLeases:
    """Downloader middleware."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["CRAWL_DATABASE_URL"]:
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if lease := request.meta.get("lease"):
            backend = scheduler_of(self._crawler).backend
            if not backend.membership.is_in_time():
                backend.transact(lambda _: None, NO_SITE)  # which finds out whether it was taken for dead
            if lease.id not in backend.leasing.unsettled:
                raise IgnoreRequest("another worker has its host")
