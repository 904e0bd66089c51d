"""What passes between the frontier, the spiders and the pipelines."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from article_crawl.core.records import Change, Problem, Record, Rendering, Role
from article_crawl.core.scope import Scope
from article_crawl.extraction.reading import Reading
from article_crawl.frontier.responses import Headers, hash_of_body, header_in
from article_crawl.store.documents import Stored
from article_crawl.store.warc import Location

Trust = Literal["public", "private", "typed"]  # see download/guard.py
NO_PAGE = 0  # of a lease for a spider's own request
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
    is_rendered: bool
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
    listed_at: str | None = None
    previous: Previous | None = None
    is_retry: bool = False
    is_guess: bool = False  # nothing said that this URL exists
    is_suspect: bool = False  # of killing the process
    is_in_list: bool = False


class Trial(NamedTuple):
    """What rendering added to a shell."""

    adds_text: bool = False
    added_links: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Fetch:
    """The item that a spider yields for each lease. The pipelines fill in the fields from `reading` on."""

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
    rendering: Rendering = Rendering.PLAIN
    rendered: bytes | None = field(default=None, repr=False)  # HTML in UTF-8, if that is what was read
    shell: int | None = None  # see Reading; this one is of the page as it was served
    trial: Trial | None = None
    script_target: str | None = None  # where the page itself sends a browser
    is_gone: bool = False  # its script asked for the story, and got 404 or 410
    match: Record | str | None = None  # of the spider's term, or why it could not be looked for
    change: Change = Change.NEW
    location: Location | None = None

    @property
    def was_rendered(self) -> bool:
        return bool(self.lease.previous and self.lease.previous.is_rendered)

    @property
    def onward_trust(self) -> Trust:
        """For the requests that this page makes."""
        return onward_trust(self.lease.trust, self.address_is_private)

    @property
    def body_hash(self) -> int:
        return hash_of_body(self.body)

    @property
    def is_not_modified(self) -> bool:
        return self.status == 304 and bool(self.lease.previous and self.lease.previous.validators)

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    def header(self, name: bytes) -> str | None:
        return header_in(self.headers, name)


def onward_trust(trust: Trust, address_is_private: bool | None) -> Trust:
    """For what an answer leads to. Only one from a private address may lead to another."""
    return "private" if trust != "public" and address_is_private else "public"
