"""Tells ingested pages and tweets from what was crawled."""

from article_crawl.core.records import Outcome, Route
from article_crawl.store.database import Database
from article_crawl.store.pages import Page

NO_EXTRACTOR = 0  # of a tweet's document


class Ingested:
    def __init__(self, database: Database) -> None:
        self._database = database

    def is_unfetched(self, page: Page) -> bool:
        """Whether a page is here only because it was ingested. Ingesting records no status."""
        query = "SELECT status FROM fetches WHERE page = ?"
        return Route.INGEST in page.routes and self._database.value(query, page.id) is None

    def is_tweet(self, page: Page) -> bool:
        query = "SELECT extractor FROM documents WHERE page = ?"
        return Route.INGEST in page.routes and self._database.value(query, page.id) == NO_EXTRACTOR

    def tweet(self, fingerprint: int) -> int | None:
        """A tweet's fingerprint is that of its id, since its URL changes with its author's name."""
        page: int | None = self._database.value(
            "SELECT page FROM documents CROSS JOIN pages ON id = page"
            " WHERE fingerprint = ? AND extractor = ? AND outcome IN (?, ?)",
            *(fingerprint, NO_EXTRACTOR, Outcome.ARTICLE, Outcome.REMOVED),
        )
        return page

    def note_move(self, page: int, old_url: str) -> None:
        self._database.run("UPDATE documents SET moved_from = ? WHERE page = ?", old_url, page)
