"""Keeps scripts and style sheets, so that a site need not send them again with every page."""

import re
import time
from dataclasses import replace
from typing import NamedTuple

from article_crawl.core.responses import Response

CAPACITY = 32 * 2**20
ENTRY_BYTES = 2000  # besides the body
LIFETIME_SECONDS = 600
_FORBIDDEN = re.compile(r"no-store", re.I)
_ALWAYS_STALE = re.compile(r"no-cache|private|max-age=0\b", re.I)


class _Entry(NamedTuple):
    response: Response
    page: str
    expires: float


class ScriptCache:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}  # the least recently used first
        self._size = 0

    def get(self, key: str, page: str) -> tuple[Response | None, bool]:
        """Also whether it is fresh. It never is for the page that first asked, as it may hold that page's story."""
        if (entry := self._entries.pop(key, None)) is None:
            return None, False
        self._entries[key] = entry
        return entry.response, entry.page != page and time.monotonic() < entry.expires

    def keep(self, key: str, page: str, response: Response) -> None:
        self._drop(key)
        control = response.header(b"cache-control") or ""
        if response.status != 200 or _FORBIDDEN.search(control):
            return
        headers = [(name, value) for name, value in response.headers if name.lower() != b"set-cookie"]
        response = replace(response, headers=headers, request_headers=())
        self._entries[key] = _Entry(
            response, page, 0 if _ALWAYS_STALE.search(control) else time.monotonic() + LIFETIME_SECONDS
        )
        self._size += len(response.body) + ENTRY_BYTES
        while self._size > CAPACITY:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= len(entry.response.body) + ENTRY_BYTES
