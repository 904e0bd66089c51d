"""Chooses a part of the collection, in the same way for the commands, the web page and the Python API."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from article_crawl.analysis.search_scan import Scanner
from article_crawl.core.errors import InputError
from article_crawl.core.records import Record
from article_crawl.core.urls import site_name, split_url, typed_url
from article_crawl.store import Store
from article_crawl.store.search import Selection
from article_crawl.store.search_index import Searchable
from article_crawl.store.search_query import LONGEST_QUERY, Phrase, parse_query
from article_crawl.store.search_words import words_of

__all__ = ["Selection", "select", "selected_records"]

_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


def select(
    *,
    query: str | None = None,
    regex: str | None = None,
    sites: Iterable[str] = (),
    author: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Selection:
    """Checks what a person typed."""
    first, last = _period("--since", since), _period("--until", until)
    if first and last and first[: len(last)] > last:
        raise InputError(f"--since {first} is later than --until {last}.")
    if regex is not None:
        Scanner(regex)
    return Selection(
        query=None if query is None else parse_query(query),
        regex=regex,
        sites=tuple(dict.fromkeys(site_name(split_url(typed_url(site))[1]) for site in sites)),
        author=None if author is None else _name(author),
        since=first,
        until=last,
    )


def selected_records(store: Store, selection: Selection) -> Iterator[Record]:
    records = store.search.records(selection)
    if selection.regex is None:
        return records
    scanner = Scanner(selection.regex)
    return (record for record in records if scanner.finds(_searchable(record)))


def _searchable(record: Record) -> Searchable:
    return Searchable(record["title"] or "", record["authors"] or [], record["text"], record["comment"] or "")


def _name(text: str) -> Phrase:
    if len(text) > LONGEST_QUERY or not (words := words_of(text)):
        raise InputError(f"--author must be a name, not {text[:100]!r}.")
    return Phrase(words, is_prefix=text.rstrip().endswith("*"))


def _period(option: str, text: str | None) -> str | None:
    if text is None:
        return None
    found = _PERIOD.fullmatch(text.strip())
    parts = [int(part) for part in found.groups() if part] if found else [0]
    try:
        return date(*[*parts, 1, 1][:3]).isoformat()[: 1 + 3 * len(parts)]
    except ValueError:
        raise InputError(
            f"{option} must be a year, month or day, such as 2024, 2024-03 or 2024-03-01, not {text!r}."
        ) from None
