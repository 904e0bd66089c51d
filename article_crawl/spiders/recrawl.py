"""Keeps the collection fresh."""

from article_crawl.core.config import parse_switch
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import Mode
from article_crawl.spiders.base import LeasingSpider


class RecrawlSpider(LeasingSpider):
    name = "recrawl"
    arguments = ("forever", "all")

    forever: bool | str = False
    all: bool | str = False

    def prepare(self) -> None:
        self._visits_all = parse_switch("all", self.all)

    def begin(self, backend: CrawlBackend) -> None:
        if self._visits_all:
            backend.revisit_everything()

    def mode(self) -> Mode:
        return Mode.FOREVER if parse_switch("forever", self.forever) else Mode.ONCE
