"""Works through the files. It keeps no place: what is stored already is recognised, so a rerun completes a job."""

import asyncio
import io
from collections.abc import Callable, Sequence

from article_crawl.core.config import Config
from article_crawl.sources.filing import Filing
from article_crawl.sources.ingest.files import Damage, Input, unpacked
from article_crawl.sources.ingest.page_importer import PageImporter
from article_crawl.sources.ingest.tally import Tally
from article_crawl.sources.ingest.tweet_files import read_tweets
from article_crawl.sources.ingest.tweet_importer import TweetImporter
from article_crawl.sources.ingest.tweets import BadLine
from article_crawl.sources.ingest.warc_files import read_captures
from article_crawl.store import Store
from article_crawl.store.warc import Capture, repair

NO_LIMIT = 2**40


class Ingestion:
    def __init__(self, store: Store, config: Config, on_progress: Callable[[int], None]) -> None:
        self._config = config
        self._on_progress = on_progress
        self._limit = config.largest_response or NO_LIMIT
        self.tally = Tally()
        filing = Filing(store)
        self._articles = PageImporter(store, config, filing, self.tally)
        self._tweets = TweetImporter(store, filing, self.tally)

    async def run(self, inputs: Sequence[Input]) -> None:
        try:
            for each in inputs:
                await self._read(each)
            await self._articles.finish()
            self._tweets.finish()
        finally:
            await self._articles.close()
        repair(self._config.warc_dir)  # last, as it renames files that may be among the inputs

    async def _read(self, source: Input) -> None:
        try:
            with unpacked(source.path) as file:
                await (self._read_warc(file) if source.kind == "warc" else self._read_tweets(source, file))
        except Damage as damage:
            self.tally.errors.append(f"{source.path}, {damage}. All before that was read.")
        except OSError as error:
            self.tally.errors.append(f"{source.path} cannot be read: {error.strerror}.")

    async def _read_warc(self, file: io.BufferedReader) -> None:
        for item in read_captures(file, self._limit):
            if isinstance(item, Capture):
                await self._articles.add(item)
            elif item.cause:
                self.tally.leave_out(item.url, item.cause)
            else:
                self.tally.pages["passed"] += 1
            await self._advance()

    async def _read_tweets(self, source: Input, file: io.BufferedReader) -> None:
        for number, item in read_tweets(file, self._limit):
            if isinstance(item, BadLine):
                self.tally.note_bad_line(source.path, number, str(item))
            else:
                self._tweets.add(item)
            await self._advance()

    async def _advance(self) -> None:
        self._on_progress(self.tally.done)
        await asyncio.sleep(0)  # or Ctrl-C would wait for the end of the file
