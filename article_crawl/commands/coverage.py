import argparse
import json
import sys
import time

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, show


class Command(PlainErrors, ScrapyCommand):
    usage = "[SITE...] [--json]"
    description = "Show each site's articles per month, its gaps, and why its crawl stopped"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument("--ascii", action="store_true", help="draw the chart without block characters")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.coverage.report import coverage
        from article_crawl.analysis.coverage.text import coverage_lines, glyphs_for

        with self.reading_store() as store:
            report = coverage(store, time.time(), args)
        if opts.json:
            json.dump(report, sys.stdout, indent=2)  # piece by piece, as there may be thousands of sites
            show([""])
        else:
            show(coverage_lines(report, glyphs_for("ascii" if opts.ascii else sys.stdout.encoding)))
