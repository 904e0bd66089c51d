"""Articles that are kept from the feeds for a while."""

from article_crawl.store.database import Database, of_page

_OF_RUN = f"{of_page('site')} IN (SELECT site FROM run_sites)"


class HeldArticles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, page: int, until: float) -> None:
        self._database.run("INSERT INTO held_articles VALUES (?, ?) ON CONFLICT DO NOTHING", page, until)

    def drop(self, page: int) -> float | None:
        """Returns until when it was held, if it was."""
        until: float | None = self._database.value("DELETE FROM held_articles WHERE page = ? RETURNING until", page)
        return until

    def take(self, before: float, limit: int) -> list[int]:
        """Of this run's sites."""
        due = f"SELECT page FROM held_articles WHERE until <= ? AND {_OF_RUN} ORDER BY until LIMIT ?"
        rows = self._database.rows(f"DELETE FROM held_articles WHERE page IN ({due}) RETURNING page", before, limit)
        return sorted(page for (page,) in rows)

    def next_due(self) -> float | None:
        until: float | None = self._database.value(
            f"SELECT until FROM held_articles WHERE {_OF_RUN} ORDER BY until LIMIT 1"
        )
        return until
