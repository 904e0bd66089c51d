import argparse
import asyncio

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, progress_lines, show
from article_crawl.core.errors import InputError


class Command(PlainErrors, ScrapyCommand):
    usage = "FILE_OR_FOLDER... [--site SITE] [--since DATE] [--until DATE] [--language CODE]"
    description = "Add web archive files, exported records and tweets to the collection, with no network"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--site", action="append", metavar="SITE", help="only this site, with subdomains; repeatable")
        add("--since", metavar="DATE", help="only what was published in 2024, 2024-03 or 2024-03-01, or later")
        add("--until", metavar="DATE", help="only what was published in that year, month or day, or earlier")
        add("--language", action="append", metavar="CODE", help="only this language, such as en or pt-BR; repeatable")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.wording import counted
        from article_crawl.sources.ingest.files import find_inputs
        from article_crawl.sources.ingest.filters import Filter
        from article_crawl.sources.ingest.ingestion import Ingestion
        from article_crawl.store import open_for_writing

        if not args:
            raise InputError("Name the files or folders to ingest; see --help.")
        config = self.config
        wanted = Filter.typed(opts.site or (), opts.since, opts.until, opts.language or ())
        inputs, others = find_inputs(args)
        with open_for_writing(config.database) as store:
            ingestion = Ingestion(store, config, wanted, progress_lines(config.progress_interval, "record"))
            asyncio.run(ingestion.run(inputs))
        show(ingestion.tally.lines(len(inputs)))
        if others:
            show([f"  Ignored     {counted(len(others), 'file')} of another kind, such as {others[0]}"])
        if ingestion.tally.errors:
            self.exitcode = 1
