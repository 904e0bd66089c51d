import argparse
import time

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, only_argument, show


class Command(PlainErrors, ScrapyCommand):
    usage = "URL"
    description = "Say how a URL was found, and why it was or was not fetched"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.explain import explain
        from article_crawl.core.urls import typed_url

        url = typed_url(only_argument(args, "URL"))
        with self.reading_store() as store:
            show(f"{label:<12}{fact}" for label, fact in explain(store, self.config, url, time.time()))
