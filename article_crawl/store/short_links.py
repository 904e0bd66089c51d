"""Where short links lead. A row is one step, so a chain of shorteners has several."""

from typing import NamedTuple

from article_crawl.policy.traps import MOST_REDIRECTS
from article_crawl.store.database import Database
from article_crawl.urls import join_url, split_url


class ShortLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, url: str, target: str | None, problem: str | None, now: float) -> None:
        self._database.run(
            "INSERT INTO short_links VALUES (?, ?, ?, ?) ON CONFLICT (url) DO UPDATE"
            " SET target = excluded.target, problem = excluded.problem, tried_at = excluded.tried_at",
            *(url, target, problem, now),
        )

    def chain(self, url: str) -> list[str]:
        """The URL and its known targets in turn. A loop is cut off after MOST_REDIRECTS steps."""
        urls = [url]
        while len(urls) <= MOST_REDIRECTS and (
            target := self._database.value("SELECT target FROM short_links WHERE url = ?", urls[-1])
        ):
            urls.append(target)
        return urls

    def origins(self) -> tuple[str, ...]:
        """How the stored links start, such as "https://t.co/". Takes one look-up for each."""
        origins, after = [], ""
        while url := self._database.value("SELECT min(url) FROM short_links WHERE url > ?", after):
            is_secure, host, _ = split_url(url)
            origins.append(join_url(is_secure, host, "/"))
            after = origins[-1] + "\x7f"
        return tuple(origins)


class Waiting(NamedTuple):
    url: str
    steps: int  # from the article's own link


class ShortLinkQueue:
    """One run's links, in a temporary file. Those that have failed before come last, the latest last of all."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.run_script(
            """CREATE TEMP TABLE short_link_queue (url TEXT PRIMARY KEY, host TEXT, steps INTEGER, turn REAL);
            CREATE INDEX temp.short_link_turns ON short_link_queue (host, turn) WHERE turn IS NOT NULL;"""
        )

    def add(self, url: str, host: str, steps: int) -> None:
        self._database.run(
            "INSERT OR IGNORE INTO short_link_queue"
            " VALUES (?1, ?2, ?3, coalesce((SELECT tried_at FROM short_links WHERE url = ?1), 0))",
            *(url, host, steps),
        )

    def first(self, host: str) -> Waiting | None:
        query = "SELECT url, steps FROM short_link_queue WHERE host = ? AND turn IS NOT NULL ORDER BY turn LIMIT 1"
        row = self._database.row(query, host)
        return Waiting(*row) if row else None

    def finish(self, url: str) -> None:
        self._database.run("UPDATE short_link_queue SET turn = NULL WHERE url = ?", url)

    def waiting(self) -> dict[str, int]:
        """By host."""
        return dict(
            self._database.rows("SELECT host, count(*) FROM short_link_queue WHERE turn IS NOT NULL GROUP BY 1")
        )
