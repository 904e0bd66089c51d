"""Sites and their scopes."""

import json
from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple

from article_crawl.core.scope import Scope
from article_crawl.store.database import Database, Row


class Site(NamedTuple):
    id: int
    name: str
    scope: Scope
    is_private: bool | None
    is_finished: bool


_SELECT = "SELECT id, name, scope, is_private, is_finished FROM sites"


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, site: int) -> Site:
        return _site(self._database.rows(f"{_SELECT} WHERE id = ?", site)[0])

    def named(self, name: str) -> Site | None:
        row = self._database.row(f"{_SELECT} WHERE name = ?", name)
        return _site(row) if row else None

    def save(self, name: str, scope: Scope) -> Site:
        site = self._database.value(
            "INSERT INTO sites (name, scope) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET scope = excluded.scope, is_finished = 0 RETURNING id",
            name,
            json.dumps(asdict(scope)),
        )
        self._database.outdate_caches()
        return self.get(site)

    def decide_privacy(self, site: int, is_private: bool) -> None:
        """The first answer stands, so that a name cannot be pointed at a private address later."""
        self._database.run("UPDATE sites SET is_private = ? WHERE id = ? AND is_private IS NULL", is_private, site)

    def begin_run(self) -> None:
        """A run works on the sites that join it, and leaves the queues of all others alone."""
        self._database.run("CREATE TEMPORARY TABLE run_sites (site INTEGER PRIMARY KEY, is_rereading INTEGER NOT NULL)")

    def join_run(self, site: int, is_rereading: bool) -> None:
        self._database.run("INSERT INTO run_sites VALUES (?, ?) ON CONFLICT DO NOTHING", site, is_rereading)

    def join_all(self) -> None:
        self._database.run("INSERT INTO run_sites SELECT id, 1 FROM sites WHERE TRUE ON CONFLICT DO NOTHING")

    def lastmod_record(self, site: int) -> tuple[float, float]:
        """How often its lastmod has proved true, and false."""
        return self._database.rows("SELECT true_lastmods, false_lastmods FROM sites WHERE id = ?", site)[0]

    def save_lastmod_record(self, site: int, true: float, false: float) -> None:
        self._database.run("UPDATE sites SET true_lastmods = ?, false_lastmods = ? WHERE id = ?", true, false, site)

    def of_run(self) -> list[Site]:
        return [_site(row) for row in self._database.rows(f"{_SELECT} JOIN run_sites ON site = id ORDER BY id")]

    def finish_run(self) -> None:
        self._database.run("UPDATE sites SET is_finished = 1 WHERE id IN (SELECT site FROM run_sites)")


def _site(row: Row) -> Site:
    site, name, scope, is_private, is_finished = row
    return Site(site, name, _scope(scope), None if is_private is None else bool(is_private), bool(is_finished))


@lru_cache(maxsize=256)
def _scope(stored: str) -> Scope:
    return Scope(**json.loads(stored))
