"""Gets a stored response back from the WARC files, to extract it again."""

import asyncio

from article_crawl.core.config import Config
from article_crawl.core.errors import StorageError
from article_crawl.core.records import Document
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction import reading
from article_crawl.extraction.overrides_file import Overrides
from article_crawl.store.fetches import LastFetch
from article_crawl.store.warc import Capture, Location, read_capture


class Rereader:
    def __init__(self, config: Config, overrides: Overrides, pool: WorkerPool) -> None:
        self._folder = config.warc_dir
        self._overrides = overrides
        self._pool = pool

    async def document(self, location: Location, listed_at: str | None) -> Document:
        """By today's extractor. Raises StorageError or WorkerFailure."""
        capture = await asyncio.to_thread(read_capture, self._folder, location)
        return await self._pool.run(reading.read_document, download_of(capture, listed_at, self._overrides))

    async def content(self, location: Location | None, listed_at: str | None) -> int | None:
        """That document's content hash, if it can be had."""
        try:
            return (await self.document(location, listed_at)).content if location else None
        except (StorageError, WorkerFailure):
            return None


def location_of(last: LastFetch) -> Location | None:
    return Location(last.warc_file, last.warc_offset or 0) if last.warc_file else None


def download_of(capture: Capture, listed_at: str | None, overrides: Overrides) -> reading.Download:
    response = capture.response
    body, content_type = response.body, response.content_type
    if capture.rendered is not None:
        body, content_type = capture.rendered, reading.RENDERED_TYPE
    return reading.Download(
        body, response.url, content_type, response.fetched_at, listed_at, overrides.of(response.url)
    )
