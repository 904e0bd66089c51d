import argparse
import json

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, no_argument, reading_store, show


class Command(PlainErrors, ScrapyCommand):
    def syntax(self) -> str:
        return "[--json]"

    def short_desc(self) -> str:
        return "Count the collection's URLs by site and outcome"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.status import status, status_lines

        no_argument(args, "status")
        with reading_store(self) as store:
            report = status(store, store.database.now())
        show([json.dumps(report, indent=2)] if opts.json else status_lines(report))
