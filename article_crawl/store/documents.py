"""Extracted pages, and the flat records that users get of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from article_crawl.policy.similarity import fingerprint
from article_crawl.records import RECORD_KEYS, Document, Outcome, Record, Route, iso_time
from article_crawl.store.database import Database, Row
from article_crawl.url_codec import decode_path
from article_crawl.urls import join_url


class Stored(NamedTuple):
    is_article: int
    fingerprint: int
    published: str | None
    title: str | None
    canonical_url: str | None
    text: str


_RECORDS = """
    SELECT p.is_secure, h.name, path, s.name, first_route, found_at, is_article, version, fetched_at, published, title,
        canonical_url, details, text
    FROM documents d CROSS JOIN pages p ON p.id = d.page JOIN hosts h ON h.id = p.host JOIN sites s ON s.id = p.site
"""


class Documents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, page: int) -> Stored | None:
        row = self._database.row(f"SELECT {', '.join(Stored._fields)} FROM documents WHERE page = ?", page)
        return Stored(*row) if row else None

    def save(self, page: int, site: int, document: Document, fetched_at: float) -> None:
        self._database.run(
            """
            INSERT INTO documents VALUES (?, ?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?) ON CONFLICT (page) DO UPDATE SET
                is_article = excluded.is_article, fingerprint = excluded.fingerprint, fetched_at = excluded.fetched_at,
                published = excluded.published, title = excluded.title, canonical_url = excluded.canonical_url,
                details = excluded.details, text = excluded.text, heading = excluded.heading
            """,
            *(page, site, document.is_article, document.fingerprint, fingerprint(document.title, document.published)),
            *(
                fetched_at,
                document.published,
                document.title,
                document.canonical_url,
                document.details.decode(),
                document.text,
            ),
        )

    def forget_canonical(self, page: int) -> None:
        self._database.run("UPDATE documents SET canonical_url = NULL WHERE page = ?", page)

    def has_twin(self, page: int, site: int, content: int) -> bool:
        query = "SELECT 1 FROM documents WHERE fingerprint = ? AND site = ? AND page != ? LIMIT 1"
        return self._database.row(query, content, site, page) is not None

    def twin_article(self, page: int, site: int, stored: Stored) -> int | None:
        """Another article with the same title, text and date. A notice that is reprinted later is not the same."""
        twin: int | None = self._database.value(
            "SELECT page FROM documents d CROSS JOIN pages p ON p.id = d.page WHERE fingerprint = ? AND d.site = ?"
            " AND page != ? AND outcome = ? AND coalesce(substr(published, 1, 10) = substr(?, 1, 10), TRUE) LIMIT 1",
            *(stored.fingerprint, site, page, Outcome.ARTICLE, stored.published),
        )
        return twin

    def namesakes(self, page: int) -> list[tuple[int, str]]:
        """The latest few of the site's other articles with the same title and date, and their texts."""
        return self._database.rows(
            "SELECT d.page, d.text FROM documents own CROSS JOIN documents d USING (heading, site)"
            " CROSS JOIN pages p ON p.id = d.page WHERE own.page = ? AND d.page != own.page AND outcome = ?"
            " ORDER BY d.page DESC LIMIT 5",
            *(page, Outcome.ARTICLE),
        )

    def record(self, page: int) -> Record:
        return _record(self._database.rows(f"{_RECORDS} WHERE d.page = ?", page)[0])

    def records(self, all_pages: bool = False) -> Iterator[Record]:
        wanted = (Outcome.ARTICLE, Outcome.PAGE if all_pages else Outcome.ARTICLE)
        return map(_record, self._database.stream(f"{_RECORDS} WHERE outcome IN (?, ?) ORDER BY d.page", *wanted))


def _record(row: Row) -> Record:
    is_secure, host, path, site, route, found_at, is_article, version, fetched_at, *content = row
    published, title, canonical_url, details, text = content
    url = join_url(is_secure, host, decode_path(path))
    record: dict[str, Any] = dict.fromkeys(RECORD_KEYS)
    record.update(
        orjson.loads(details),
        url=url,
        canonical_url=canonical_url or url,
        site=site,
        title=title,
        published=published,
        text=text,
        is_article=bool(is_article),
        found_via=Route(route).labels[0],
        first_seen=iso_time(found_at),
        fetched_at=iso_time(fetched_at),
        version=version,
    )
    return record
