"""Stores the articles among pages that were downloaded outside a crawl, in the order in which it is given them."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from article_crawl.collection import CollectionWriter, Reader, Snapshot, Verdict, judge, previous_of
from article_crawl.core.config import Config
from article_crawl.core.records import PICKED, Change, Document, Outcome, Rendering, Role, Route
from article_crawl.core.similarity import is_same_story
from article_crawl.core.urls import path_hash, split_url
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction.reading import PageReading
from article_crawl.sources.filing import Filing
from article_crawl.sources.ingest.split_pages import SplitPages
from article_crawl.sources.ingest.tally import Tally
from article_crawl.store import Store
from article_crawl.store.pages import Page
from article_crawl.store.warc import Capture, Location, WarcWriter

PAGES_PER_WORKER = 16  # being extracted, and as many again waiting for their transaction
MOST_BYTES = 24 * 2**20  # of their bodies, likewise
SAME_MOMENT = 0.001  # seconds; a WARC-Date is rounded


@dataclass(frozen=True, slots=True)
class _Judged:
    capture: Capture
    reading: PageReading
    change: Change
    compared_with: float | None  # when that response was captured
    parts: Sequence[str]


class PageImporter:
    """It works in batches: call `finish` after the last page, and `close` in any case.

    An article that `wanted` refuses is not stored, and is counted as "filtered".
    """

    def __init__(
        self,
        store: Store,
        config: Config,
        filing: Filing,
        tally: Tally,
        wanted: Callable[[Document], bool] | None = None,
    ) -> None:
        self._wanted = wanted
        self._store = store
        self._config = config
        self._filing = filing
        self._tally = tally
        self._collection = CollectionWriter(store)
        self._reader = Reader(config)
        self._writer = WarcWriter(config.warc_dir)
        self._most_pages = PAGES_PER_WORKER * config.workers
        self._extracting: deque[tuple[Capture, asyncio.Task[PageReading]]] = deque()
        self._judged: dict[tuple[str, int], _Judged] = {}
        self._split = SplitPages()

    async def add(self, capture: Capture) -> None:
        page = self._store.pages.at(capture.response.url)
        if page and self._is_settled(page, capture):
            self._note_known(page)
            return
        self._extracting.append((capture, asyncio.create_task(self._reader.read(capture, page and page.listed_at))))
        await asyncio.sleep(0)  # hands it to the pool
        while len(self._extracting) > self._most_pages or sum(_size(each) for each, _ in self._extracting) > MOST_BYTES:
            await self._take_next()

    async def add_read(self, capture: Capture, reading: PageReading) -> None:
        """For a page that has been extracted already."""
        if not self._split.keeps(capture, reading):
            await self._judge(capture, reading)

    async def _judge(self, capture: Capture, reading: PageReading, parts: Sequence[str] = ()) -> None:
        if not reading.document.is_article:
            self._tally.pages["other"] += 1
            return
        if self._wanted and not self._wanted(reading.document):
            self._tally.pages["filtered"] += 1
            return
        _, host_name, path = split_url(capture.response.url)
        if (key := (host_name, path_hash(path))) in self._judged:  # it has to be compared with that capture
            await self._commit()
        page = self._store.pages.at(capture.response.url)
        is_part = page is not None and page.outcome is Outcome.PART
        if page and (is_part or self._is_settled(page, capture) or self._has_moved(page, reading.document)):
            self._note_known(page)
            return
        previous = previous_of(self._store, page.id, page.listed_at) if page else None
        change = await judge(reading, previous, self._reader, is_rendered=capture.rendered is not None)
        if change in (Change.UNREADABLE, Change.PARTIAL):
            self._tally.pages["other"] += 1
            return
        if change is Change.UPGRADED and previous and previous.location is None:
            change = Change.EDITED  # with no archived response, the stored text would be lost
        self._judged[key] = _Judged(capture, reading, change, previous.captured_at if previous else None, parts)
        waiting = self._judged.values()
        if len(waiting) >= self._most_pages or sum(_size(each.capture) for each in waiting) > MOST_BYTES:
            await self._commit()

    async def finish(self) -> None:
        while self._extracting:
            await self._take_next()
        split, self._split = self._split, SplitPages()
        async for capture, assembly in split.take_all():
            self._tally.pages["other"] += len(assembly.urls)
            await self._judge(capture, assembly.reading, assembly.urls)
        await self._commit()

    async def close(self) -> None:
        for _, task in self._extracting:
            task.cancel()
        await asyncio.gather(*(task for _, task in self._extracting), return_exceptions=True)
        await self._reader.close()
        await self._writer.close()

    def _is_settled(self, page: Page, capture: Capture) -> bool:
        """Whether the collection knows this URL as it was then or later. So a second ingest extracts no article."""
        if page.outcome is Outcome.PART or self._store.documents.get(page.id) is None:
            return page.role is not Role.PAGE
        seen_at = self._store.fetches.get(page.id).fetched_at or 0
        return self._store.ingested.is_tweet(page) or capture.response.fetched_at < seen_at + SAME_MOMENT

    def _has_moved(self, page: Page, document: Document) -> bool:
        """Whether the crawl has found that this URL redirects to the same story."""
        target = self._store.fetches.get(page.id).target if page.outcome is Outcome.REDIRECT else None
        other = self._store.documents.get(target) if target else None
        return other is not None and bool(other.is_article) and is_same_story(document, other)

    def _note_known(self, page: Page) -> None:
        self._tally.pages["known" if page.outcome.has_document and page.outcome is not Outcome.PAGE else "other"] += 1
        if page.outcome.is_story and Route.INGEST not in page.routes:
            with self._store.transaction():
                self._store.pages.update(page.id, routes=self._store.pages.get(page.id).routes | Route.INGEST)

    async def _take_next(self) -> None:
        capture, task = self._extracting.popleft()
        try:
            reading = await task
        except WorkerFailure as failure:
            self._tally.leave_out(f"{capture.response.url} ({failure})", "extraction failed")
        else:
            await self.add_read(capture, reading)

    async def _commit(self) -> None:
        batch, self._judged = list(self._judged.values()), {}
        if not batch:
            return
        locations = await asyncio.gather(*map(self._archive, batch))
        with self._store.transaction():
            for judged, location in zip(batch, locations, strict=True):
                self._tally.pages[self._save(judged, location, time.time())] += 1

    async def _archive(self, judged: _Judged) -> Location | None:
        is_wanted = self._config.warc_enabled and judged.change is not Change.SAME
        return await self._writer.write(judged.capture) if is_wanted else None

    def _save(self, judged: _Judged, location: Location | None, now: float) -> str:
        """Returns the key of the tally."""
        store, response, reading = self._store, judged.capture.response, judged.reading
        page = self._filing.page_for(response.url, now)
        if store.fetches.get(page.id).captured_at != judged.compared_with:  # a crawl has stored it meanwhile
            return "known"
        if not page.outcome.has_document:  # whatever a crawl had tried is over
            store.fetches.save(page.id, status=None, attempts=0)
            self._unqueue(page)
        stand_ins = store.fetches.pointing_at(page.id, Outcome.ARTICLE)  # such as its print view, if that came first
        rendering = Rendering.PLAIN if judged.capture.rendered is None else Rendering.RENDERED
        snapshot = Snapshot(response.fetched_at, reading.signature, response.body_hash, location, rendering)
        verdict = self._collection.stand_ins.screen(
            page, reading, Verdict(reading.document, judged.change, response.fetched_at), now
        )
        if isinstance(verdict, str):
            return self._block(store.pages.get(page.id), verdict, now)
        links = None if verdict.change is Change.SAME else self._filing.add_links(page, reading, now)
        change = self._collection.save(page, verdict, now, snapshot, links)
        if change not in (Change.UNREADABLE, Change.PARTIAL):
            self._collection.parts.attach(page, [self._filing.page_for(url, now) for url in judged.parts])
        news = self._collection.conclude(now).news.get(page.id)
        if change in (Change.EDITED, Change.COMPLETED, Change.UNREADABLE):
            return "other" if change is Change.UNREADABLE else "edited"
        if news and all(store.pages.get(each).outcome is Outcome.ARTICLE for each in stand_ins):
            return "new"
        return "known" if page.outcome.has_document and page.outcome is not Outcome.PAGE else "duplicate"

    def _block(self, page: Page, reason: str, now: float) -> str:
        """A crawl of the site will ask for the page itself, and for those that this wall is taken back from."""
        changes = self._collection.conclude(now)
        if not page.outcome.has_document:
            self._store.pages.update(page.id, outcome=Outcome.BLOCKED)
            self._store.fetches.save(page.id, detail=reason)
        for news, _ in changes.undone:
            if self._tally.pages[news]:
                self._tally.pages.update({news: -1, "blocked": 1})
        return "blocked"

    def _unqueue(self, page: Page) -> None:
        """A page that was picked, leased or is to be retried is left to the run that wants it."""
        is_queued = page.outcome is Outcome.WAITING and page.priority is not None and page.priority >= 0
        if is_queued and page.role is Role.PAGE and not page.routes & PICKED:
            self._store.pages.update(page.id, priority=None)


def _size(capture: Capture) -> int:
    return len(capture.response.body) + len(capture.rendered or b"") + sum(map(_size, capture.parts))
