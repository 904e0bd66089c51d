"""Holds back the requests of a worker that was paused until its hosts had passed to others."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured

from article_crawl.frontier.scheduler import scheduler_of


class StaleLeases:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["CRAWL_DATABASE_URL"]:
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if (lease := request.meta.get("lease")) and not scheduler_of(self._crawler).backend.may_send(lease):
            raise IgnoreRequest("another worker has its host")
