"""Adds checked pages to the collection, by the way that any WARC file takes."""

import asyncio
import tempfile
import threading
import time
from pathlib import Path

from scrapy.http import Response

from article_crawl.core import responses
from article_crawl.core.config import Config
from article_crawl.frontier.responses import flat_headers
from article_crawl.sources.ingest.files import find_inputs
from article_crawl.sources.ingest.ingestion import Ingestion
from article_crawl.store import has_crawl, open_for_writing
from article_crawl.store.warc import Capture, WarcWriter

_WRITING = threading.Lock()  # checks take turns at the folder, and only a crawl is a reason to refuse


def require_free_collection(config: Config) -> None:
    if has_crawl(config.database):
        with _WRITING, open_for_writing(config.database):
            pass


class Keeping:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._folder = tempfile.TemporaryDirectory(prefix="article-crawl-check-", ignore_cleanup_errors=True)
        self._writer = WarcWriter(Path(self._folder.name))
        self._has_pages = False
        self._adding: asyncio.Future[int] | None = None

    async def keep(self, response: Response) -> None:
        headers = flat_headers(response.headers)
        kept = responses.Response(response.url, time.time(), response.status, headers, response.body)
        await self._writer.write(Capture(kept))
        self._has_pages = True

    async def add_all(self) -> int:
        """Returns the number of new articles."""
        await self._writer.close()
        self._adding = asyncio.ensure_future(asyncio.to_thread(self._ingest))
        return await asyncio.shield(self._adding)

    async def close(self) -> None:
        try:
            await self._writer.close()
            if self._adding:  # a thread cannot be stopped, and it reads the folder
                await asyncio.gather(self._adding, return_exceptions=True)
        finally:
            self._folder.cleanup()

    def _ingest(self) -> int:
        if not self._has_pages:
            return 0
        with _WRITING, open_for_writing(self._config.database) as store:
            ingestion = Ingestion(store, self._config, lambda _: None)
            asyncio.run(ingestion.run(find_inputs([self._folder.name])[0]))
        return ingestion.tally.pages["new"]
