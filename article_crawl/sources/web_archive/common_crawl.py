"""Common Crawl: an index for each crawl, and records that are cut out of its WARC files by range."""

import io
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson

from article_crawl.core.records import iso_time, timestamp_of
from article_crawl.core.responses import Failure
from article_crawl.core.urls import typed_url
from article_crawl.download.codings import BadBody, decompressed, ends_like_a_page
from article_crawl.frontier.scheduler import FrontierScheduler
from article_crawl.sources.ingest.unpacking import Damage
from article_crawl.sources.ingest.warc_files import read_captures
from article_crawl.sources.web_archive.archive import CUT_SHORT, Archive, Cursor, Query, Unusable, entry_of
from article_crawl.sources.web_archive.line import Line, Unavailable, cause_of
from article_crawl.store.captures import Entry
from article_crawl.store.warc import Capture

INDEX_DELAY = 1.0
DATA_DELAY = 0.55
SHORTEST_CUT = 2**20 - 4096  # bodies are cut at 1 or 5 MiB, and old crawls may not say so
LARGEST_RECORD = 6 * 2**20
_PLACE = re.compile(r"(\d{1,15}) (\d{1,9}) ([\w./-]+)", re.ASCII)  # offset, length and file


class CommonCrawl(Archive):
    title = "Common Crawl"
    lists_all = True

    def __init__(self, scheduler: FrontierScheduler) -> None:
        config = scheduler.backend.config
        self._index_url = typed_url(config.commoncrawl_index_url).rstrip("/")
        self._data_url = typed_url(config.commoncrawl_data_url).rstrip("/")
        self._index = Line(scheduler, config.archive_index_delay, INDEX_DELAY, is_index=True)
        self._data = Line(scheduler, config.archive_replay_delay, DATA_DELAY)

    async def read_index(self, query: Query, cursor: Cursor) -> AsyncIterator[tuple[list[Entry], Cursor]]:
        """The cursor has the next page and the number of pages of each crawl. A crawl never changes."""
        pairs = {"url": query.host, "matchType": "domain" if query.subdomains else "host", "output": "json"}
        for name in await self._crawls(query):
            address = f"{self._index_url}/{name}?{urlencode(pairs)}"
            first, pages = cursor.get(name) or (0, await self._count_pages(address))
            for page in range(first, max(pages, 1)):
                rows = await self._rows(f"{address}&filter==status:200&page={page}") if pages else []
                cursor = cursor | {name: [page + 1, pages]}
                yield list(filter(None, map(_entry_of, rows))), cursor

    async def fetch(self, entry: Entry, url: str) -> Capture:
        offset, length, file = entry.place.split()
        span = f"bytes={offset}-{int(offset) + int(length) - 1}"
        answer = await self._data.get(f"{self._data_url}/{file}", {"Range": span})
        if isinstance(answer, Failure) or answer.status == HTTPStatus.NOT_FOUND:
            raise Unusable(cause_of(answer))
        if answer.status != HTTPStatus.PARTIAL_CONTENT:
            raise Unavailable(cause_of(answer))
        response = _capture_in(answer.body, entry).response
        if len(response.body) >= SHORTEST_CUT and not ends_like_a_page(response.body):
            raise Unusable(CUT_SHORT)
        return Capture(replace(response, url=url))

    async def _crawls(self, query: Query) -> list[str]:
        """The names of their indexes, without those that had ended before the window."""
        try:
            crawls = orjson.loads(await self._read(f"{self._index_url}/collinfo.json"))
            wanted = (each for each in crawls if not _has_ended(each, query.earliest))
            # Only the name is taken, so that a mirror's list cannot lead to another host.
            return [urlsplit(each["cdx-api"]).path.rpartition("/")[2] for each in wanted]
        except (ValueError, TypeError, LookupError, AttributeError):
            raise Unavailable("its collinfo.json is no list of crawls") from None

    async def _count_pages(self, address: str) -> int:
        rows = await self._rows(f"{address}&showNumPages=true")
        if isinstance(pages := rows[0].get("pages") if rows else 0, int):
            return pages
        raise Unavailable("its index did not say how many pages it has")

    async def _rows(self, address: str) -> list[dict[str, Any]]:
        try:
            return [dict(orjson.loads(line)) for line in (await self._read(address)).splitlines() if line.strip()]
        except (ValueError, TypeError):
            raise Unavailable("its index sent something other than a list of captures") from None

    async def _read(self, address: str) -> bytes:
        answer = await self._index.get(address)
        if not isinstance(answer, Failure):
            if answer.is_success:
                return answer.body
            if answer.status == HTTPStatus.NOT_FOUND and b"no captures" in answer.body.lower():
                return b""
        raise Unavailable(cause_of(answer))


def _has_ended(crawl: dict[str, Any], before: float) -> bool:
    with suppress(ValueError):
        return timestamp_of(str(crawl.get("to"))) < before
    return False


def _entry_of(row: dict[str, Any]) -> Entry | None:
    types = f"{row.get('mime', '')} {row.get('mime-detected', '')}".strip().lower()
    place = f"{row.get('offset')} {row.get('length')} {row.get('filename')}"
    if (types and "html" not in types) or not _PLACE.fullmatch(place):
        return None
    return entry_of(row.get("timestamp"), row.get("url"), row.get("digest"), place)


def _capture_in(member: bytes, entry: Entry) -> Capture:
    try:
        record = decompressed(member, "gzip", LARGEST_RECORD)
        if not record.startswith(b"WARC/"):  # ARC, before 2013: one line, and then the response
            block = record.partition(b"\n")[2]
            fields = f"WARC-Type: response\r\nWARC-Target-URI: {entry.url}\r\nWARC-Date: {iso_time(entry.captured_at)}"
            record = f"WARC/1.0\r\n{fields}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block
        item = next(read_captures(io.BufferedReader(io.BytesIO(record)), LARGEST_RECORD), None)
    except (BadBody, Damage):
        raise Unusable("its record is damaged") from None
    if not isinstance(item, Capture):
        raise Unusable((item and item.cause) or "it is no web page")
    return item
