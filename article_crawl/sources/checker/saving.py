"""Adds a check's articles to the collection."""

import asyncio
import pickle
import tempfile
import threading

from article_crawl.core.config import Config
from article_crawl.core.responses import Response
from article_crawl.extraction.reading import PageReading
from article_crawl.sources.filing import Filing
from article_crawl.sources.ingest.page_importer import PageImporter
from article_crawl.sources.ingest.tally import Tally
from article_crawl.store import Store, has_crawl, open_for_writing
from article_crawl.store.warc import Capture, repair

_WRITING = threading.Lock()  # checks take turns at the folder, and only a crawl is a reason to refuse


def require_free_collection(config: Config) -> None:
    if has_crawl(config.database):
        with _WRITING, open_for_writing(config.database):
            pass


class PendingArticles:
    """They wait on disk until the list is done, so that a long check neither fills memory nor locks the folder."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115  (it closes when it is forgotten)
        self._count = 0

    def add(self, response: Response, reading: PageReading) -> None:
        pickle.dump((Capture(response), reading), self._spool)
        self._count += 1

    async def save_all(self) -> int:
        """Returns the number of new articles. Once begun it goes on to its end, in a thread."""
        return await asyncio.to_thread(self._save_all) if self._count else 0

    def _save_all(self) -> int:
        with _WRITING, open_for_writing(self._config.database) as store:
            repair(self._config.warc_dir)
            return asyncio.run(self._import(store))

    async def _import(self, store: Store) -> int:
        importer = PageImporter(store, self._config, Filing(store), tally := Tally())
        self._spool.seek(0)
        try:
            for _ in range(self._count):
                capture, reading = pickle.load(self._spool)
                page = store.pages.at(capture.response.url)
                if page and page.listed_at:  # the check read the page without the date that a feed or sitemap gave
                    await importer.add(capture)
                else:
                    await importer.add_read(capture, reading)
            await importer.finish()
        finally:
            await importer.close()
        return tally.pages["new"]
