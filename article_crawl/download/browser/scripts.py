"""Keeps scripts and style sheets, so that a site need not send them again with every page."""

import re
import time
from typing import NamedTuple

from scrapy.http import Response

CAPACITY = 32 * 2**20
ENTRY_BYTES = 2000  # besides the body
LIFETIME_SECONDS = 600
_FORBIDDEN = re.compile(rb"no-store|no-cache|private|max-age=0\b", re.I)


class _Entry(NamedTuple):
    response: Response
    page: str
    expires: float


class ScriptCache:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}  # the least recently used first
        self._size = 0

    def get(self, key: str, page: str) -> Response | None:
        """The page that first asked for a script gets it anew on a revisit, as it may hold that page's story."""
        entry = self._entries.get(key)
        if entry is None or entry.page == page or entry.expires < time.monotonic():
            return None
        self._entries[key] = self._entries.pop(key)
        return entry.response

    def keep(self, key: str, page: str, response: Response) -> None:
        self._drop(key)
        if response.status != 200 or _FORBIDDEN.search(response.headers.get(b"Cache-Control") or b""):
            return
        response = response.replace(request=None)
        response.headers.pop(b"Set-Cookie", None)
        self._entries[key] = _Entry(response, page, time.monotonic() + LIFETIME_SECONDS)
        self._size += len(response.body) + ENTRY_BYTES
        while self._size > CAPACITY:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._size -= len(entry.response.body) + ENTRY_BYTES
