import argparse
import asyncio

from scrapy.commands import ScrapyCommand

from article_crawl.commands import PlainErrors, progress_lines, show
from article_crawl.core.errors import InputError


class Command(PlainErrors, ScrapyCommand):
    usage = "FILE_OR_FOLDER..."
    description = "Add WARC files and tweet exports to the collection, with no network"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from article_crawl.analysis.wording import counted
        from article_crawl.sources.ingest.files import find_inputs
        from article_crawl.sources.ingest.ingestion import Ingestion
        from article_crawl.store import open_for_writing

        if not args:
            raise InputError("Name the WARC files, tweet files or folders to ingest; see --help.")
        config = self.config
        inputs, others = find_inputs(args)
        with open_for_writing(config.database) as store:
            ingestion = Ingestion(store, config, progress_lines(config.progress_interval, "record"))
            asyncio.run(ingestion.run(inputs))
        show(ingestion.tally.lines(len(inputs)))
        if others:
            show([f"  Ignored     {counted(len(others), 'file')} of another kind, such as {others[0]}"])
        if ingestion.tally.errors:
            self.exitcode = 1
