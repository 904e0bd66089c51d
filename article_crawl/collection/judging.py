"""Compares what came with what is stored for its URL."""

from dataclasses import dataclass, field

from article_crawl.collection.reader import Reader
from article_crawl.core.errors import StorageError
from article_crawl.core.records import Change, Document, Record, Rendering
from article_crawl.core.similarity import is_notice
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction.reading import ListingReading, PageReading
from article_crawl.store import Store
from article_crawl.store.documents import Stored
from article_crawl.store.warc import Location


@dataclass(frozen=True, slots=True)
class Previous:
    """The stored response of a URL."""

    signature: int
    body_hash: int | None
    captured_at: float
    location: Location | None
    is_rendered: bool
    listed_at: str | None
    article: Stored | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What is kept of a response, to compare the next one with."""

    fetched_at: float
    signature: int
    body_hash: int
    location: Location | None
    rendering: Rendering
    validators: dict[str, str] = field(default_factory=dict)
    status: int | None = None  # None unless a crawl has fetched it


@dataclass(frozen=True, slots=True)
class Verdict:
    """A document, and how it compares with the stored one."""

    document: Document
    change: Change
    fetched_at: float
    match: Record | None = None  # of a crawl's term


def previous_of(store: Store, page: int, listed_at: str | None) -> Previous | None:
    last = store.fetches.get(page)
    if last.signature is None or last.captured_at is None:
        return None
    stored, is_rendered = store.documents.get(page), last.rendering == Rendering.RENDERED
    article = stored if stored and stored.is_article else None
    return Previous(last.signature, last.body_hash, last.captured_at, last.location, is_rendered, listed_at, article)


async def judge(
    reading: PageReading | ListingReading, previous: Previous | None, reader: Reader, *, is_rendered: bool
) -> Change:
    if previous is None:
        return Change.NEW
    if reading.signature == previous.signature:
        return Change.SAME
    if (stored := previous.article) is None:
        return Change.RESTATED
    if isinstance(reading, ListingReading) or not reading.document.is_article or is_notice(reading.document, stored):
        return Change.UNREADABLE
    document = reading.document
    if document.content == stored.content:
        return Change.RESTATED
    if is_rendered and not previous.is_rendered:
        return Change.UPGRADED
    if document.extractor != stored.extractor and await _content_today(previous, reader) in (None, document.content):
        return Change.UPGRADED
    return Change.EDITED


async def _content_today(previous: Previous, reader: Reader) -> int | None:
    """The content hash of the stored response under today's extractor, if that response can be had."""
    if previous.location is None:
        return None
    try:
        return (await reader.read_archived(previous.location, previous.listed_at)).document.content
    except (StorageError, WorkerFailure):
        return None
