"""Keeps the pages that may belong together until an import has seen them all, as they come in any order."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from article_crawl.collection.assembly import Assembly, Claim, Part, assemble, may_have_parts
from article_crawl.extraction.reading import PageReading
from article_crawl.store.warc import Capture


class SplitPages:
    """The pages wait on disk, and only their URLs in memory."""

    def __init__(self) -> None:
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115  (it closes when it is forgotten)
        self._places: dict[str, list[tuple[float, int]]] = defaultdict(list)  # the time and offset of each capture
        self._firsts: list[int] = []
        self._others: list[tuple[str, int]] = []
        self._named: set[str] = set()

    def keeps(self, capture: Capture, reading: PageReading) -> bool:
        url, pager, is_first = capture.response.url, reading.pager, may_have_parts(reading)
        if not (is_first or url in self._named or (pager and (pager.first or reading.document.is_article))):
            return False
        offset = self._spool.seek(0, 2)
        pickle.dump((capture, reading), self._spool)
        self._places[url].append((capture.response.fetched_at, offset))
        self._others.append((url, offset))
        self._named.update(reading.frames.bodies)
        if pager:
            self._named.update([*pager.numbered.values(), pager.next or url])
        if is_first:
            self._firsts.append(offset)
        return True

    async def take_all(self) -> AsyncIterator[tuple[Capture, Assembly]]:
        """Each article with its parts, and the pages that proved to be no part."""
        parts: set[str] = set()
        for offset in self._firsts:
            parts.update((await self._assemble(offset))[1].urls)
        for url, offset in self._others:
            if url not in parts:
                yield await self._assemble(offset)

    async def _assemble(self, offset: int) -> tuple[Capture, Assembly]:
        capture, reading = self._load(offset)
        assembly = await assemble(capture.response.url, reading, partial(self._get, capture.response.fetched_at))
        return replace(capture, parts=tuple(assembly.captures)), assembly

    async def _get(self, near: float, url: str, claim: Claim) -> Part | None:
        """The capture nearest in time."""
        _, offset = min(((abs(at - near), offset) for at, offset in self._places.get(url, ())), default=(0, -1))
        return Part(*self._load(offset)) if offset >= 0 else None

    def _load(self, offset: int) -> tuple[Capture, PageReading]:
        self._spool.seek(offset)
        loaded: tuple[Capture, PageReading] = pickle.load(self._spool)
        return loaded
