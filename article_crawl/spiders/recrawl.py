"""Keeps the collection fresh."""

from article_crawl.core.config import parse_switch
from article_crawl.frontier.messages import Mode
from article_crawl.spiders.base import LeasingSpider


class RecrawlSpider(LeasingSpider):
    name = "recrawl"
    arguments = ("forever",)

    forever: bool | str = False

    def mode(self) -> Mode:
        return Mode.FOREVER if parse_switch("forever", self.forever) else Mode.ONCE
