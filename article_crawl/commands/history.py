import argparse
import json

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, only_argument, reading_store, show


class Command(PlainErrors, ScrapyCommand):
    def syntax(self) -> str:
        return "[URL] [--json]"

    def short_desc(self) -> str:
        return "Show an article's versions, or the latest edits"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, with each version's whole text")
        parser.add_argument("--limit", default="20", metavar="N", help="how many of the latest edits (default: 20)")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.history import edit_lines, history, history_lines, latest_edits
        from article_crawl.core.config import parse_count
        from article_crawl.core.urls import typed_url

        with reading_store(self) as store:
            if args:
                report = history(store, typed_url(only_argument(args, "URL, or none")))
                show([json.dumps(report, indent=2)] if opts.json else history_lines(report))
            else:
                edits = latest_edits(store, parse_count("--limit", opts.limit, 1))
                show([json.dumps(edits, indent=2)] if opts.json else edit_lines(edits))
