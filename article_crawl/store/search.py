"""Finds the documents that a selection asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from article_crawl.errors import InputError
from article_crawl.records import Outcome, Record
from article_crawl.store.database import Database
from article_crawl.store.documents import RECORDS, record_of
from article_crawl.store.search_index import RANK, Searchable, SearchIndex, author_match, match_of
from article_crawl.store.search_query import Phrase, Query

_MATCHING = "(SELECT rowid FROM search WHERE search MATCH ?)"
_DATES = "documents d INDEXED BY documents_dates"  # a hundredth of the table's size


@dataclass(frozen=True, slots=True)
class Selection:
    """A part of the collection; by default, all its articles. reports/selection.py makes one from typed text."""

    query: Query | None = None
    regex: str | None = None  # the store leaves this one to its caller
    sites: tuple[str, ...] = ()  # any of them, or a subdomain
    author: Phrase | None = None
    since: str | None = None  # 2024, 2024-03 or 2024-03-01, by the page's own clock; both ends are included
    until: str | None = None
    all_pages: bool = False
    changed_since: float | None = None


class Order(StrEnum):
    RELEVANCE = "relevance"
    NEWEST = "newest"
    OLDEST = "oldest"


class Condition(NamedTuple):
    """SQL about `documents d` and `pages p`."""

    sql: str
    values: list[Any]


class Search:
    def __init__(self, database: Database, index: SearchIndex) -> None:
        self._database = database
        self._index = index

    def records(self, selection: Selection) -> Iterator[Record]:
        sql, values = self.condition(selection)
        return map(record_of, self._database.stream(f"{RECORDS} WHERE {sql} ORDER BY d.page", *values))

    def texts(self, selection: Selection) -> Iterator[tuple[int, str | None, Searchable]]:
        """Each page with its date."""
        sql, values = self.condition(selection)
        query = "SELECT page, published, title, details, text FROM documents d CROSS JOIN pages p ON p.id = d.page"
        for page, published, *content in self._database.stream(f"{query} WHERE {sql} ORDER BY d.page", *values):
            yield page, published, Searchable.of(*content)

    def count(self, selection: Selection) -> int:
        source, values, _ = self._source(selection, needs_dates=False)
        return int(self._database.value(f"SELECT count(*) {source}", *values))

    def pages(self, selection: Selection, order: Order, limit: int, offset: int) -> list[int]:
        """Undated pages come last. Where there is no word to rank by, the newest is the most relevant."""
        source, values, can_rank = self._source(selection, needs_dates=order is not Order.RELEVANCE)
        by_date = f"julianday(published) {'ASC' if order is Order.OLDEST else 'DESC'} NULLS LAST"
        key = RANK if can_rank and order is Order.RELEVANCE else by_date
        query = f"SELECT p.id {source} ORDER BY {key}, p.id LIMIT ? OFFSET ?"
        return [page for (page,) in self._database.rows(query, *values, limit, offset)]

    def condition(self, selection: Selection) -> Condition:
        """For the store's other queries too."""
        sql, values = self._filters(selection)
        if selection.query is None:
            return Condition(sql, values)
        expression, is_negated = match_of(selection.query)
        return Condition(f"{sql} AND d.page {'NOT IN' if is_negated else 'IN'} {_MATCHING}", [*values, expression])

    def _source(self, selection: Selection, needs_dates: bool) -> tuple[str, list[Any], bool]:
        """FROM and WHERE, and whether they start from the index, which alone can rank."""
        match = match_of(selection.query) if selection.query else None
        if match is None or match.is_negated:
            sql, values = self.condition(selection)
            return f"FROM {_DATES} CROSS JOIN pages p ON p.id = d.page WHERE {sql}", values, False
        sql, values = self._filters(selection)
        tables = "search CROSS JOIN pages p ON p.id = search.rowid"
        if needs_dates or selection.since or selection.until or selection.changed_since is not None:
            tables += f" CROSS JOIN {_DATES} ON d.page = p.id"
        return f"FROM {tables} WHERE search MATCH ? AND {sql}", [match.expression, *values], True

    def _filters(self, selection: Selection) -> Condition:
        self._index.flush()
        outcomes = (Outcome.ARTICLE, Outcome.REMOVED, Outcome.PAGE if selection.all_pages else Outcome.ARTICLE)
        clauses, values = ["p.outcome IN (?, ?, ?)"], list[Any](outcomes)
        if selection.sites:
            sites, hosts = self._places(selection.sites)
            clauses.append(f"(p.site IN ({sites}) OR p.host IN ({hosts}))")
        for clause, value in (
            # The plus keeps SQLite from running the main query once for each of the author's articles.
            (f"+p.id IN {_MATCHING}", selection.author and author_match(selection.author)),
            ("d.published >= ?", selection.since),
            ("d.published < ?", selection.until and f"{selection.until}~"),  # after all that starts with it
            ("d.changed_at >= ?", selection.changed_since),
        ):
            if value is not None:
                clauses.append(clause)
                values.append(value)
        return Condition(" AND ".join(clauses), values)

    def _places(self, names: tuple[str, ...]) -> tuple[str, str]:
        """The ids of the sites and of the hosts, as lists for SQL."""
        sites, hosts = [], []
        for name in names:
            named = self._database.rows("SELECT id FROM sites WHERE name = ?", name)
            below = self._database.rows(
                "SELECT id FROM hosts WHERE substr('.' || name, ?) = ?", -len(name) - 1, f".{name}"
            )
            if not named and not below:
                raise InputError(f"The collection has no site {name}; scrapy status lists its sites.")
            sites += named
            hosts += below
        return ", ".join(str(site) for (site,) in sites), ", ".join(str(host) for (host,) in hosts)
