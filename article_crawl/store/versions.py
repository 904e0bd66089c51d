"""The edit history of articles."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from article_crawl.records import Outcome
from article_crawl.store.database import Database

_COLUMNS = "version, fetched_at, published, title, details, text"


class Version(NamedTuple):
    version: int
    fetched_at: float
    published: str | None
    title: str | None
    authors: Sequence[str]
    text: str


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def supersede(self, page: int) -> None:
        """Keeps the present version, ahead of the document being replaced by the next."""
        self._database.run(f"INSERT INTO versions SELECT page, {_COLUMNS} FROM documents WHERE page = ?", page)
        self._database.run("UPDATE documents SET version = version + 1 WHERE page = ?", page)

    def of_page(self, page: int, latest: int = 2**31) -> list[Version]:
        """Oldest first, the present one included."""
        rows = self._database.rows(
            f"SELECT {_COLUMNS} FROM versions WHERE page = ? UNION ALL SELECT {_COLUMNS} FROM documents WHERE page = ?"
            " ORDER BY version DESC LIMIT ?",
            *(page, page, latest),
        )
        return [Version._make([*row[:4], orjson.loads(row[4])["authors"], row[5]]) for row in reversed(rows)]

    def latest_changes(self, limit: int) -> list[tuple[int, float]]:
        """The articles that were last edited or removed, and when."""
        return self._database.rows(
            "SELECT page, changed_at FROM documents CROSS JOIN pages ON id = page WHERE is_revised = 1"
            " AND (outcome = ? OR (outcome = ? AND version > 1)) ORDER BY changed_at DESC LIMIT ?",
            *(Outcome.REMOVED, Outcome.ARTICLE, limit),
        )
