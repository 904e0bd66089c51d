"""Sitemaps, lists and runs of ids, with the place of each page in them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from article_crawl.core.records import Outcome
from article_crawl.store.database import Database, assignments, listed, of_page

END = 2**62  # beyond every position


class Part(IntEnum):
    """What stands at a place."""

    ITEM = 0
    REPEAT = 1  # an item that the list has shown before. If it is pinned, its date would mislead.
    LIST_PAGE = 2


class Run(NamedTuple):
    """A sequence; see format_2.sql."""

    id: int
    site: int
    name: str
    is_list: int
    step: int
    is_front: int
    is_in_sitemap: int
    points: int
    direction: int
    slack: int
    strays: int
    has_skips: int


class Place(NamedTuple):
    sequence: int
    position: int
    part: int
    day: int | None


class Point(NamedTuple):
    position: int
    day: int


_RUN = f"SELECT {', '.join(Run._fields)} FROM sequences"
_CLUED_DAY = """(
    SELECT min(last_day) FROM clues c CROSS JOIN clue_kinds k ON k.id = c.kind
    WHERE c.page = places.page AND first_day = last_day AND is_exact = 1
)"""
_IS_ARTICLE = f"{of_page('outcome')} = {Outcome.ARTICLE:d}"


class Sequences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, sequence: int) -> Run:
        return Run(*self._database.rows(f"{_RUN} WHERE id = ?", sequence)[0])

    def ensure(self, site: int, name: str, *, is_list: bool = False, step: int = 0) -> int:
        query = "INSERT INTO sequences (site, name, is_list, step) VALUES (?, ?, ?, ?) RETURNING id"
        known = self._database.value("SELECT id FROM sequences WHERE site = ? AND name = ?", site, name)
        return int(known or self._database.value(query, site, name, +is_list, step))

    def update(self, sequence: int, **values: int) -> None:
        self._database.run(f"UPDATE sequences SET {assignments(values)} WHERE id = ?", *values.values(), sequence)

    def in_front(self, site: int) -> list[Run]:
        return [Run(*row) for row in self._database.rows(f"{_RUN} WHERE site = ? AND is_front = 1", site)]

    def add(self, places: Sequence[tuple[int, int, int, Part]]) -> None:
        """Each is a sequence, a position, a page and its part. A place that is taken stays so."""
        rows = [(*place, +part) for *place, part in places]
        self._database.insert("places (sequence, position, page, part)", rows, "ON CONFLICT DO NOTHING")

    def clear_items(self, sequence: int) -> None:
        self._database.run("DELETE FROM places WHERE sequence = ? AND part < ?", sequence, +Part.LIST_PAGE)
        self.update(sequence, points=0, direction=0, slack=0, strays=0, has_skips=0)

    def of_page(self, page: int) -> list[Place]:
        query = f"SELECT {', '.join(Place._fields)} FROM places WHERE page = ? ORDER BY sequence, position"
        return [Place(*row) for row in self._database.rows(query, page)]

    def pages_between(self, sequence: int, low: int, high: int) -> list[int]:
        query = "SELECT page FROM places WHERE sequence = ? AND position > ? AND position < ? ORDER BY position"
        return [page for (page,) in self._database.rows(query, sequence, low, high)]

    def ends(self, sequence: int) -> tuple[int, int]:
        """The first position and the last."""
        end = "(SELECT {}(position) FROM places WHERE sequence = ?1)"
        return self._database.rows(f"SELECT {end.format('min')}, {end.format('max')}", sequence)[0]

    def points(self, sequence: int, position: int, way: int, limit: int) -> list[Point]:
        """The nearest after a position, or for `way` -1 before it. The nearest comes first."""
        beyond, order = (">", "ASC") if way > 0 else ("<", "DESC")
        query = f"SELECT position, day FROM places WHERE sequence = ? AND position {beyond} ? AND day IS NOT NULL"
        rows = self._database.rows(f"{query} ORDER BY position {order} LIMIT ?", sequence, position, limit)
        return [Point(*row) for row in rows]

    def waiting_item(self, sequence: int, start: int, end: int, priority: int) -> int | None:
        """The first from `start` on towards `end`, which is left out, that waits behind this priority."""
        low, high, order = (start, end - 1, "ASC") if start <= end else (end + 1, start, "DESC")
        is_waiting = of_page(f"outcome = {Outcome.WAITING:d} AND priority > {priority:d}")
        page: int | None = self._database.value(
            "SELECT page FROM places WHERE sequence = ? AND position BETWEEN ? AND ? AND day IS NULL"
            f" AND part = {Part.ITEM:d} AND {is_waiting} ORDER BY position {order} LIMIT 1",
            *(sequence, low, high),
        )
        return page

    def next_tried_page(self, sequence: int, position: int) -> int | None:
        """The position of the list's next page that has been asked for."""
        untried = listed([Outcome.WAITING, Outcome.OUT_OF_WINDOW])
        found: int | None = self._database.value(
            f"SELECT position FROM places WHERE sequence = ? AND position > ? AND part = {Part.LIST_PAGE:d}"
            f" AND {of_page('outcome')} NOT IN {untried} ORDER BY position LIMIT 1",
            *(sequence, position),
        )
        return found

    def stale_list_pages(self, site: int, before: float) -> list[int]:
        """Of the lists in which pages were skipped."""
        rows = self._database.rows(
            "SELECT p.page FROM sequences s CROSS JOIN places p ON p.sequence = s.id"
            " CROSS JOIN fetches f ON f.page = p.page"
            f" WHERE site = ? AND has_skips = 1 AND part = {Part.LIST_PAGE:d} AND fetched_at < ?",
            *(site, before),
        )
        return [page for (page,) in rows]

    def set_day(self, page: int, day: int) -> None:
        self._database.run(f"UPDATE places SET day = ? WHERE page = ? AND part = {Part.ITEM:d}", day, page)

    def date_by_clues(self, *, page: int = 0, kind: int = 0, sequence: int = 0) -> list[int]:
        """Gives unfetched items the days of their exact clues, or takes them back. Returns the changed sequences."""
        among = "page = ?" if page else "page IN (SELECT page FROM clues WHERE kind = ?)" if kind else "sequence = ?"
        rows = self._database.rows(
            f"UPDATE places SET day = {_CLUED_DAY} WHERE {among} AND part = {Part.ITEM:d} AND NOT {_IS_ARTICLE}"
            f" AND coalesce(day, 0) != coalesce({_CLUED_DAY}, 0) RETURNING sequence",
            page or kind or sequence,
        )
        return sorted({changed for (changed,) in rows})
