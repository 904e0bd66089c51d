"""Where short links lead. A row is one step, so a chain of shorteners has several."""

from hashlib import sha256
from typing import NamedTuple

from article_crawl.core.responses import MOST_REDIRECTS
from article_crawl.core.urls import join_url, split_url
from article_crawl.store.database import LONGEST_KEY, Database
from article_crawl.store.sqlite import Sqlite


class ShortLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, url: str, target: str | None, problem: str | None, now: float) -> None:
        self._database.run(
            "INSERT INTO short_links VALUES (?, ?, ?, ?) ON CONFLICT (url) DO UPDATE"
            " SET target = excluded.target, problem = excluded.problem, tried_at = excluded.tried_at",
            *(_key(url), target, problem, now),
        )

    def chain(self, url: str) -> list[str]:
        """The URL and its known targets in turn. A loop is cut off after MOST_REDIRECTS steps."""
        urls = [url]
        while len(urls) <= MOST_REDIRECTS and (
            target := self._database.value("SELECT target FROM short_links WHERE url = ?", _key(urls[-1]))
        ):
            urls.append(target)
        return urls

    def tried_at(self, url: str) -> float:
        """When the link was last requested, or 0."""
        return self._database.value("SELECT tried_at FROM short_links WHERE url = ?", _key(url)) or 0

    def origins(self) -> tuple[str, ...]:
        """How the stored links start, such as "https://t.co/". Takes one look-up for each."""
        origins, after = [], ""
        while url := self._database.value("SELECT min(url) FROM short_links WHERE url > ?", after):
            is_secure, host, _ = split_url(url)
            origins.append(join_url(is_secure, host, "/"))
            after = origins[-1] + "\x7f"
        return tuple(origins)


def _key(url: str) -> str:
    """The URL, cut to a length that can be indexed. `origins` relies on its start being kept."""
    return url if len(url) <= LONGEST_KEY else f"{url[:LONGEST_KEY]} {sha256(url.encode()).hexdigest()}"


class Waiting(NamedTuple):
    url: str
    steps: int  # redirects between the article's own link and this one


class ShortLinkQueue:
    """The links that one run must resolve, in a temporary file. New links come first, then the oldest failures."""

    def __init__(self, known: ShortLinks) -> None:
        self._known = known
        self._database = Sqlite()
        self._database.run_script(
            """CREATE TABLE short_link_queue (url TEXT PRIMARY KEY, host TEXT, steps INTEGER, turn REAL);
            CREATE INDEX short_link_turns ON short_link_queue (host, turn) WHERE turn IS NOT NULL;"""
        )

    def add(self, url: str, host: str, steps: int) -> None:
        query = "INSERT OR IGNORE INTO short_link_queue VALUES (?, ?, ?, ?)"
        self._database.run(query, url, host, steps, self._known.tried_at(url))

    def first(self, host: str) -> Waiting | None:
        query = "SELECT url, steps FROM short_link_queue WHERE host = ? AND turn IS NOT NULL ORDER BY turn LIMIT 1"
        row = self._database.row(query, host)
        return Waiting(*row) if row else None

    def finish(self, url: str) -> None:
        self._database.run("UPDATE short_link_queue SET turn = NULL WHERE url = ?", url)

    def waiting(self) -> dict[str, int]:
        """The number of unfinished links on each host."""
        return dict(
            self._database.rows("SELECT host, count(*) FROM short_link_queue WHERE turn IS NOT NULL GROUP BY 1")
        )

    def close(self) -> None:
        self._database.close()
