"""Reads a collection from a script."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from article_crawl.config import parse_choice, parse_count
from article_crawl.database_url import Place, parse_database_url
from article_crawl.errors import InputError
from article_crawl.records import Record, timestamp_of
from article_crawl.reports.history import article_at, history
from article_crawl.reports.search import search
from article_crawl.reports.selection import Selection, select, selected_records
from article_crawl.store import open_for_reading
from article_crawl.store.search import Order
from article_crawl.urls import typed_url


class Filters(TypedDict, total=False):
    site: str | Sequence[str]
    author: str
    since: str | int | date
    until: str | int | date
    regex: str
    changed_since: datetime
    all_pages: bool


class Collection:
    """Records are dictionaries, as in an export. Use it in one thread."""

    def __init__(self, place: Place) -> None:
        self._cleanup = ExitStack()
        self._store = self._cleanup.enter_context(open_for_reading(place))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._cleanup.__exit__(*exception)

    def __iter__(self) -> Iterator[Record]:
        return self.records()

    def __len__(self) -> int:
        return self._store.tallies.articles()

    def close(self) -> None:
        self._cleanup.close()

    def records(self, query: str | None = None, **filters: Unpack[Filters]) -> Iterator[Record]:
        """All that match, one by one, in the order in which their URLs were found."""
        return selected_records(self._store, _selection(query, filters))

    def search(
        self,
        query: str | None,
        *,
        sort: str = "relevance",
        limit: int = 10,
        offset: int = 0,
        **filters: Unpack[Filters],
    ) -> list[Record]:
        """The best that match, each with a further key, `snippet`."""
        order = Order(parse_choice("sort", sort, list(Order)))
        window = (parse_count("limit", limit, 1), parse_count("offset", offset))
        hits = search(self._store, _selection(query, filters), order, *window).hits
        return [
            self._store.documents.record(hit.page) | {"snippet": "".join(text for text, _ in hit.snippet)}
            for hit in hits
        ]

    def get(self, url: str) -> Record | None:
        """By any of the article's URLs."""
        address = typed_url(url)
        try:
            return self._store.documents.record(article_at(self._store, address).id)
        except InputError:
            return None

    def versions(self, url: str) -> list[Record]:
        """Oldest first, as `article-crawl history URL --json` gives them."""
        return list(history(self._store, typed_url(url))["versions"]) if self.get(url) else []


def open_collection(crawl_dir: str | os.PathLike[str] | None = None, *, database_url: str | None = None) -> Collection:
    """It works while a crawl runs. Raises InputError if there is no crawl in the folder or database."""
    if url := os.environ.get("ARTICLE_CRAWL_CRAWL_DATABASE_URL") if database_url is None else database_url:
        return Collection(parse_database_url("database_url", url))
    folder = crawl_dir or os.environ.get("ARTICLE_CRAWL_CRAWL_DIR") or "crawl-data"
    return Collection(Path(folder).expanduser().absolute())


def _selection(query: str | None, filters: Filters) -> Selection:
    if unknown := set(filters) - set(Filters.__annotations__):
        raise TypeError(f"There is no filter {unknown.pop()!r}; choose from {', '.join(Filters.__annotations__)}.")
    site, changed = filters.get("site") or (), filters.get("changed_since")
    since, until = (None if day is None else str(day)[:10] for day in (filters.get("since"), filters.get("until")))
    sites = [site] if isinstance(site, str) else site
    typed = select(
        query=query, regex=filters.get("regex"), sites=sites, author=filters.get("author"), since=since, until=until
    )
    moment = timestamp_of(changed.isoformat()) if changed else None
    return replace(typed, all_pages=bool(filters.get("all_pages")), changed_since=moment)
