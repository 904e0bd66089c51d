"""What records that come without their pages need besides the usual save."""

from typing import NamedTuple

import orjson

from article_crawl.core.records import Document, Record
from article_crawl.store.database import Database

# In place of an extractor's stamp, for a partial record that no page has given. A page's text is then never an edit.
NO_PAGE = -1


class Revision(NamedTuple):
    version: int
    fetched_at: float
    record: Record  # the keys that belong to a version


class Imported:
    def __init__(self, database: Database) -> None:
        self._database = database

    def revisions(self, page: int) -> list[Revision]:
        """Oldest first, the present one included."""
        select = "SELECT version, fetched_at, published, title, text, details"
        rows = self._database.rows(
            f"{select} FROM versions WHERE page = ?1 UNION ALL {select} FROM documents WHERE page = ?1 ORDER BY 1", page
        )
        return [
            Revision(version, at, orjson.loads(details) | {"published": published, "title": title, "text": text})
            for version, at, published, title, text, details in rows
        ]

    def insert_version(self, page: int, version: int, document: Document, fetched_at: float) -> None:
        """If the number is taken, that version and the later ones move up."""
        run = self._database.run
        if any(each.version == version for each in self.revisions(page)):
            # In two steps, as no two rows may ever share a number.
            run("UPDATE versions SET version = -version - 1 WHERE page = ? AND version >= ?", page, version)
            run("UPDATE versions SET version = -version WHERE page = ? AND version < 0", page)
            run("UPDATE documents SET version = version + 1, is_revised = 1 WHERE page = ?", page)
        run(
            "INSERT INTO versions (page, version, fetched_at, published, title, details, text)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(page, version, fetched_at, document.published, document.title, document.details.decode(), document.text),
        )

    def raise_version(self, page: int, version: int) -> None:
        self._database.run("UPDATE documents SET version = ?1 WHERE page = ?2 AND version < ?1", version, page)

    def mark_without_page(self, page: int) -> None:
        self._database.run("UPDATE documents SET extractor = ? WHERE page = ?", NO_PAGE, page)

    def picks_after(self, job: int, after: int, limit: int) -> list[tuple[int, str | None]]:
        """The job's next pages, each with its date of publication."""
        return self._database.rows(
            "SELECT page, published FROM picks JOIN documents USING (page)"
            " WHERE job = ? AND page > ? ORDER BY page LIMIT ?",
            *(job, after, limit),
        )
