"""What rendering has added on each site."""

from article_crawl.store.database import Database


class RenderTrials:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, site: int, kind: str) -> tuple[int, int]:
        """The gains and the misses."""
        query = "SELECT gains, misses FROM render_trials WHERE site = ? AND kind = ?"
        return self._database.row(query, site, kind) or (0, 0)

    def save(self, site: int, kind: str, trials: tuple[int, int]) -> None:
        self._database.run(
            "INSERT INTO render_trials VALUES (?, ?, ?, ?)"
            " ON CONFLICT (site, kind) DO UPDATE SET gains = excluded.gains, misses = excluded.misses",
            *(site, kind, *trials),
        )
