"""What each shape of URL has yielded on a host. See policy/shapes.py."""

from collections.abc import Collection

from article_crawl.store.database import Database, placeholders

BATCH = 500
Counts = tuple[int, float, int]  # pages, the share of articles, and the standing


class Shapes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, host: int, names: Collection[str]) -> dict[str, Counts]:
        wanted, found = list(names), {}
        for start in range(0, len(wanted), BATCH):
            batch = wanted[start : start + BATCH]
            query = "SELECT name, pages, share, standing FROM shapes WHERE host = ?"
            for name, pages, share, standing in self._database.rows(
                f"{query} AND name IN ({placeholders(len(batch))})", host, *batch
            ):
                found[name] = (pages, share, standing)
        return found

    def count(self, host: int) -> int:
        return int(self._database.value("SELECT count(*) FROM shapes WHERE host = ?", host))

    def save(self, host: int, name: str, counts: Counts) -> None:
        self._database.run(
            "INSERT INTO shapes VALUES (?, ?, ?, ?, ?) ON CONFLICT (host, name) DO UPDATE"
            " SET pages = excluded.pages, share = excluded.share, standing = excluded.standing",
            *(host, name, *counts),
        )
