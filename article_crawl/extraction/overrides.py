"""A user's own CSS selectors for one site. A selector that finds nothing leaves its field to the usual rules."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.metadata.names import split_names
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.results import FoundDate
from article_crawl.extraction.strings import plain
from article_crawl.extraction.tree.outline import Block, build_outline

_MOST_MATCHES = 20
_LONGEST_VALUE = 1000


@dataclass(frozen=True, slots=True)
class Selectors:
    date: str | None = None
    author: str | None = None
    title: str | None = None
    body: str | None = None


def is_valid(selector: str) -> bool:
    try:
        LexborHTMLParser("<p>").css(selector)
    except SelectolaxError:
        return False
    return True


def published(page: ParsedPage, selectors: Selectors, fetched_at: datetime | None) -> FoundDate | None:
    for value in _values(page, selectors.date):
        reader = DateReader(page.language, fetched_at)
        if found := reader.read(value):
            return FoundDate(found, "override", 1.0, value[:200])
    return None


def authors(page: ParsedPage, selectors: Selectors) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for value in _values(page, selectors.author) for name in split_names(value)))


def title(page: ParsedPage, selectors: Selectors) -> str | None:
    return next(iter(_values(page, selectors.title)), None)


def body(page: ParsedPage, selectors: Selectors) -> list[Block]:
    if not selectors.body:
        return []
    blocks: list[Block] = []
    covered: set[int] = set()  # a match inside another must not be read twice
    for node in page.tree.css(selectors.body):
        if node.mem_id not in covered:
            covered.update(inner.mem_id for inner in node.traverse())
            blocks += build_outline(node).blocks
    return blocks


def _values(page: ParsedPage, selector: str | None) -> list[str]:
    nodes = islice(page.tree.css(selector), _MOST_MATCHES) if selector else ()
    return [value for node in nodes if (value := plain(_value(node)[:_LONGEST_VALUE]))]


def _value(node: LexborNode) -> str:
    attributes = node.attributes
    return (
        attributes.get("datetime") or attributes.get("content") or " ".join(b.text for b in build_outline(node).blocks)
    )
