"""What the collector needs of a web archive."""

import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar

from article_crawl.core.urls import normalize, path_hash, site_name, split_url
from article_crawl.store.captures import Entry
from article_crawl.store.warc import Capture

STAMP = "%Y%m%d%H%M%S"
CUT_SHORT = "the archive has only the start of it"
Cursor = dict[str, Any]  # how far an index has been read, as JSON values; empty at the start


class Unusable(Exception):
    """A capture gives no page, and never will. The message says why."""


@dataclass(frozen=True, slots=True)
class Query:
    host: str
    subdomains: bool
    earliest: float  # no capture before it is wanted; 0 for all
    versions: bool


class Archive(ABC):
    """Its methods raise Unavailable or OnHold for trouble that may pass, and CrawlError for a refusal."""

    title: ClassVar[str]
    lists_all: ClassVar[bool]  # otherwise it lists one capture a URL unless versions are wanted, and has `look_up`

    @abstractmethod
    def read_index(self, query: Query, cursor: Cursor) -> AsyncIterator[tuple[list[Entry], Cursor]]:
        """Each page of the index, with the cursor that goes on after it. The last cursor finds what is new later."""

    @abstractmethod
    async def fetch(self, entry: Entry, url: str) -> Capture:
        """The capture, under the URL that the collection is to know it by. Raises Unusable."""

    async def look_up(self, url: str, query: Query) -> list[Entry]:
        """The distinct captures of one URL."""
        return []


def key_of(url: str) -> int:
    """Archives file http and https, with and without www, as one URL."""
    _, host, path = split_url(url)
    return path_hash(site_name(host) + "/") ^ path_hash(path)


def entry_of(stamp: object, url: object, digest: object, place: str = "") -> Entry | None:
    """None for a row that cannot be used. A capture from the future would outrank every later download."""
    try:
        moment = datetime.strptime(str(stamp), STAMP).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None
    is_valid = 0 < moment < time.time() + 86400 and str(url).isprintable() and normalize(str(url))
    return Entry(int(moment), str(url), str(digest or "").replace("\0", ""), place) if is_valid else None


def stamp_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime(STAMP)
