"""What passes between the frontier, the spiders and the pipelines."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from article_crawl.archive import Location
from article_crawl.policy.scope import Scope
from article_crawl.reading import Reading
from article_crawl.records import Change, Problem, Role
from article_crawl.store.documents import Stored

Headers = tuple[tuple[bytes, bytes], ...]
Trust = Literal["public", "private", "typed"]  # see download/guard.py
MESSAGE = b"article_crawl"  # the key of our message in a Frontera request's meta


class Mode(Enum):
    COLLECT = auto()  # new pages only
    ONCE = auto()  # also the revisits that are due
    FOREVER = auto()


@dataclass(frozen=True, slots=True)
class Previous:
    """The stored response of a URL, to compare the next one with."""

    validators: dict[str, str]  # request headers
    signature: int
    body_hash: int | None
    captured_at: float
    location: Location | None
    article: Stored | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    scope: Scope


@dataclass(frozen=True, slots=True)
class Lease:
    """Permission to fetch one URL once. It must be settled, whatever happens."""

    id: int
    page: int
    site: int
    host: int
    url: str
    role: Role
    slot: str
    trust: Trust
    started_at: float
    listed_at: str | None
    previous: Previous | None
    is_retry: bool
    is_guess: bool  # nothing said that this URL exists
    is_suspect: bool  # of killing the process


@dataclass(frozen=True, slots=True)
class Fetch:
    """The item that a spider yields for each lease. The pipelines fill in the last three fields."""

    lease: Lease
    finished_at: float
    status: int | None = None
    headers: Headers = field(default=(), repr=False)
    body: bytes = field(default=b"", repr=False)
    request_headers: Headers = field(default=(), repr=False)
    ip_address: str | None = None
    address_is_private: bool | None = None
    is_truncated: bool = False
    problem: Problem | None = None
    reading: Reading | None = field(default=None, repr=False)
    change: Change = Change.NEW
    location: Location | None = None

    @property
    def body_hash(self) -> int:
        return int.from_bytes(hashlib.sha256(self.body).digest()[:8], signed=True)

    @property
    def is_not_modified(self) -> bool:
        return self.status == 304 and bool(self.lease.previous and self.lease.previous.validators)

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    def header(self, name: bytes) -> str | None:
        return header_in(self.headers, name)


def header_in(headers: Sequence[tuple[bytes, bytes]], name: bytes) -> str | None:
    """`name` is in lower case."""
    for key, value in headers:
        if key.lower() == name:
            try:
                return value.decode()
            except UnicodeDecodeError:
                return value.decode("latin-1")
    return None
