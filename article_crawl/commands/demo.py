import argparse

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, no_argument, show


class Command(PlainErrors, ScrapyCommand):
    description = "Crawl a small generated news site, with no network"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.demo.tour import tour

        no_argument(args, "demo")
        _ = self.config  # refuses bad settings before the demo starts
        tour(opts.set, show)
