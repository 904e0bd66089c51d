"""Extracts archived pages in the worker pool, and stores the articles among them in the order of the files."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass

from article_crawl.core.config import Config
from article_crawl.core.records import PICKED, Change, Document, Outcome, Rendering, Role, Route
from article_crawl.core.similarity import is_notice, is_same_story
from article_crawl.core.urls import path_hash, split_url
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction import reading
from article_crawl.extraction.overrides_file import Overrides
from article_crawl.extraction.reading import Reading
from article_crawl.frontier.archived import Rereader, download_of, location_of
from article_crawl.frontier.offline_duplicates import OfflineDuplicates
from article_crawl.frontier.responses import hash_of_body
from article_crawl.sources.ingest.filing import Filing
from article_crawl.sources.ingest.tally import Tally
from article_crawl.store import Store
from article_crawl.store.pages import Page
from article_crawl.store.warc import Capture, Location, WarcWriter

PAGES_PER_WORKER = 16  # being extracted, and as many again waiting for their transaction
MOST_BYTES = 24 * 2**20  # of their bodies, likewise
SAME_MOMENT = 0.001  # seconds; a WARC-Date is rounded


@dataclass(frozen=True, slots=True)
class _Ready:
    capture: Capture
    reading: Reading
    change: Change  # NEW, SAME or EDITED
    compared_with: float | None  # when that response was captured


class ArticleSaving:
    def __init__(
        self, store: Store, config: Config, filing: Filing, duplicates: OfflineDuplicates, tally: Tally
    ) -> None:
        self._store = store
        self._config = config
        self._filing = filing
        self._duplicates = duplicates
        self._tally = tally
        self._overrides = Overrides(config.overrides_file)
        self._pool = WorkerPool.for_reading(config)
        self._rereader = Rereader(config, self._overrides, self._pool)
        self._writer = WarcWriter(config.warc_dir)
        self._most_pages = PAGES_PER_WORKER * config.workers
        self._extracting: deque[tuple[Capture, asyncio.Task[Reading]]] = deque()
        self._ready: dict[tuple[str, int], _Ready] = {}

    async def add(self, capture: Capture) -> None:
        page = self._store.pages.at(capture.response.url)
        if page and self._is_settled(page, capture):
            self._note_known(page)
            return
        download = download_of(capture, page.listed_at if page else None, self._overrides)
        self._extracting.append((capture, asyncio.create_task(self._pool.run(reading.read_html, download))))
        await asyncio.sleep(0)  # hands it to the pool
        while len(self._extracting) > self._most_pages or sum(_size(each) for each, _ in self._extracting) > MOST_BYTES:
            await self._take_next()

    async def finish(self) -> None:
        while self._extracting:
            await self._take_next()
        await self._commit()

    async def close(self) -> None:
        for _, task in self._extracting:
            task.cancel()
        await asyncio.gather(*(task for _, task in self._extracting), return_exceptions=True)
        await self._pool.close()
        await self._writer.close()

    def _is_settled(self, page: Page, capture: Capture) -> bool:
        """Whether the collection knows this URL as it was then or later. So a second ingest extracts no article."""
        stored = self._store.documents.get(page.id)
        if stored is None:
            return page.role is not Role.PAGE
        seen_at = self._store.fetches.get(page.id).fetched_at or 0
        return self._store.ingested.is_tweet(page) or capture.response.fetched_at < seen_at + SAME_MOMENT

    def _note_known(self, page: Page) -> None:
        self._tally.pages["known" if page.outcome.has_document and page.outcome is not Outcome.PAGE else "other"] += 1
        if page.outcome.is_story and Route.INGEST not in page.routes:
            with self._store.transaction():
                self._store.pages.update(page.id, routes=self._store.pages.get(page.id).routes | Route.INGEST)

    async def _take_next(self) -> None:
        capture, task = self._extracting.popleft()
        try:
            result = await task
        except WorkerFailure as failure:
            self._tally.leave_out(f"{capture.response.url} ({failure})", "extraction failed")
            return
        if result.document is None or not result.document.is_article:
            self._tally.pages["other"] += 1
            return
        _, host_name, path = split_url(capture.response.url)
        if (key := (host_name, path_hash(path))) in self._ready:  # it has to be compared with that capture
            await self._commit()
        page = self._store.pages.at(capture.response.url)
        compared_with = self._store.fetches.get(page.id).captured_at if page else None
        change = await self._compare(page, capture, result.document) if page else Change.NEW
        if page and change is Change.UNREADABLE:
            self._tally.pages["other"] += 1
        elif page and change is None:
            self._note_known(page)
        elif change:
            self._ready[key] = _Ready(capture, result, change, compared_with)
        waiting = self._ready.values()
        if len(waiting) >= self._most_pages or sum(_size(each.capture) for each in waiting) > MOST_BYTES:
            await self._commit()

    async def _compare(self, page: Page, capture: Capture, document: Document) -> Change | None:
        """None if the capture has nothing to add."""
        if self._is_settled(page, capture) or self._has_moved(page, document):
            return None
        stored = self._store.documents.get(page.id)
        if stored is None or not stored.is_article:
            return Change.NEW
        if is_notice(document, stored):
            return Change.UNREADABLE
        if document.content == stored.content:
            return Change.SAME
        is_upgrade = document.extractor != stored.extractor and await self._reread(page) == document.content
        return Change.SAME if is_upgrade else Change.EDITED

    def _has_moved(self, page: Page, document: Document) -> bool:
        """Whether the crawl has found that this URL redirects to the same story."""
        target = self._store.fetches.get(page.id).target if page.outcome is Outcome.REDIRECT else None
        other = self._store.documents.get(target) if target else None
        return other is not None and bool(other.is_article) and is_same_story(document, other)

    async def _reread(self, page: Page) -> int | None:
        return await self._rereader.content(location_of(self._store.fetches.get(page.id)), page.listed_at)

    async def _commit(self) -> None:
        batch, self._ready = list(self._ready.values()), {}
        if not batch:
            return
        locations = await asyncio.gather(*map(self._archive, batch))
        with self._store.transaction():
            for ready, location in zip(batch, locations, strict=True):
                self._tally.pages[self._save(ready, location, time.time())] += 1
        self._duplicates.moved.clear()

    async def _archive(self, ready: _Ready) -> Location | None:
        is_wanted = self._config.warc_enabled and ready.change is not Change.SAME
        return await self._writer.write(ready.capture) if is_wanted else None

    def _save(self, ready: _Ready, location: Location | None, now: float) -> str:
        """Returns the key of the tally."""
        store, capture, document = self._store, ready.capture, ready.reading.document
        assert document is not None
        page, captured_at = self._filing.page_for(capture.response.url, now), capture.response.fetched_at
        if store.fetches.get(page.id).captured_at != ready.compared_with:  # a crawl has stored it meanwhile
            return "known"
        store.fetches.save(page.id, fetched_at=captured_at)
        if ready.change is Change.SAME:
            return "known"
        if ready.change is Change.EDITED:
            store.versions.supersede(page.id)
        if not page.outcome.has_document:  # whatever the crawl had tried is over
            store.fetches.save(page.id, status=None, attempts=0)
        store.fetches.save(
            page.id,
            **dict.fromkeys(("detail", "etag", "last_modified")),
            signature=ready.reading.signature,
            body_hash=hash_of_body(capture.response.body),
            captured_at=captured_at,
            warc_file=location.file if location else None,
            warc_offset=location.offset if location else None,
            rendering=Rendering.PLAIN if capture.rendered is None else Rendering.RENDERED,
        )
        store.documents.save(page, document, captured_at)
        store.documents.mark_changed(page.id, now, is_revised=ready.change is Change.EDITED)
        self._filing.note_links(page, ready.reading.links, document.canonical_url, now)
        if page.outcome is Outcome.WAITING and page.role is Role.PAGE:
            self._unqueue(page)
        fresh = page if page.outcome is Outcome.ARTICLE else page._replace(outcome=Outcome.WAITING)
        is_new = bool(self._duplicates.classify(fresh, now))
        stand_ins = store.fetches.pointing_at(page.id, Outcome.ARTICLE)  # such as its print view, if that came first
        self._duplicates.release(page.id, now)
        is_new &= all(store.pages.get(each).outcome is Outcome.ARTICLE for each in stand_ins)
        return "edited" if ready.change is Change.EDITED else "new" if is_new else "duplicate"

    def _unqueue(self, page: Page) -> None:
        """A page that was picked, leased or is to be retried is left to the run that wants it."""
        if page.priority is not None and page.priority >= 0 and not page.routes & PICKED:
            self._store.pages.update(page.id, priority=None)


def _size(capture: Capture) -> int:
    return len(capture.response.body) + len(capture.rendered or b"")
