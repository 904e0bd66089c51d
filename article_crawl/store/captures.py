"""The work list of a job that collects a site from a web archive: its URLs, and the captures of each."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from article_crawl.store.database import Database

BATCH = 100


class State(IntEnum):
    """What became of a capture, or of a URL in the present pass. The numbers are stored."""

    WAITING = 0
    PUT_OFF = 1  # until the likelier URLs are done
    ARTICLE = 2
    PARTIAL = 3
    OTHER = 4  # a list, or a later page of an article
    OUTSIDE = 5  # the window
    UNDATED = 6
    UNUSABLE = 7
    FAILED = 8  # in a way that may pass
    EXCLUDED = 9  # by the user's patterns


class Entry(NamedTuple):
    """One capture, as an index lists it."""

    captured_at: int
    url: str
    digest: str = ""
    place: str = ""
    state: int = State.WAITING
    published: str | None = None


class ArchivedUrl(NamedTuple):
    hash: int
    url: str
    rank: int
    is_looked_up: int = 0


_ENTRIES = f"SELECT {', '.join(Entry._fields)} FROM captures WHERE job = ? AND hash = ?"
_SKIP_KNOWN = "ON CONFLICT DO NOTHING"


class Captures:
    def __init__(self, database: Database, job: int) -> None:
        self._database = database
        self._job = job

    def add_urls(self, urls: Mapping[int, ArchivedUrl]) -> None:
        """By their hashes."""
        if rows := [(self._job, *url, +State.WAITING) for url in urls.values()]:
            self._database.insert(f"archived_urls (job, {', '.join(ArchivedUrl._fields)}, state)", rows, _SKIP_KNOWN)

    def add_entries(self, entries: Mapping[tuple[int, int], Entry]) -> None:
        """By the URL's hash and the time."""
        if rows := [(self._job, key, *entry[:4]) for (key, _), entry in entries.items()]:
            self._database.insert("captures (job, hash, captured_at, url, digest, place)", rows, _SKIP_KNOWN)

    def next_urls(self, state: State, worst_rank: int) -> list[ArchivedUrl]:
        query = (
            f"SELECT {', '.join(ArchivedUrl._fields)} FROM archived_urls WHERE job = ? AND state = ? AND rank <= ?"
            f" ORDER BY rank, hash LIMIT {BATCH}"
        )
        return [ArchivedUrl(*row) for row in self._database.rows(query, self._job, state, worst_rank)]

    def set_state(self, key: int, state: State) -> None:
        self._database.run("UPDATE archived_urls SET state = ? WHERE job = ? AND hash = ?", state, self._job, key)

    def note_look_up(self, key: int) -> None:
        self._database.run("UPDATE archived_urls SET is_looked_up = 1 WHERE job = ? AND hash = ?", self._job, key)

    def entries(self, key: int, after: int = 0) -> list[Entry]:
        """A batch, oldest first."""
        query = f"{_ENTRIES} AND captured_at > ? ORDER BY captured_at LIMIT {BATCH}"
        return [Entry(*row) for row in self._database.rows(query, self._job, key, after)]

    def tried(self, key: int) -> list[Entry]:
        query = f"{_ENTRIES} AND state != 0 ORDER BY state, captured_at LIMIT {BATCH}"
        return [Entry(*row) for row in self._database.rows(query, self._job, key)]

    def nearest(self, key: int, moment: float, *, is_untried: bool = False) -> Entry | None:
        query = f"{_ENTRIES}{' AND state = 0' * is_untried} ORDER BY abs(captured_at - ?), captured_at LIMIT 1"
        row = self._database.row(query, self._job, key, int(moment))
        return Entry(*row) if row else None

    def save_result(self, key: int, entry: Entry, state: State, published: str | None = None) -> None:
        query = "UPDATE captures SET state = ?, published = ? WHERE job = ? AND hash = ? AND captured_at = ?"
        self._database.run(query, state, published, self._job, key, entry.captured_at)

    def take_back(self, key: int) -> None:
        """What was stored of the URL has proved to be a wall."""
        query = "UPDATE captures SET state = ? WHERE job = ? AND hash = ? AND state IN (?, ?)"
        self._database.run(query, State.UNUSABLE, self._job, key, State.ARTICLE, State.OTHER)
        self.set_state(key, State.WAITING)

    def begin_pass(self) -> None:
        """Every URL is judged again. Of the captures, only those that failed may be fetched again."""
        run = self._database.run
        run("UPDATE archived_urls SET state = 0 WHERE job = ? AND state != 0", self._job)
        run("UPDATE captures SET state = 0 WHERE job = ? AND state = ?", self._job, State.FAILED)

    def counts(self) -> Counter[State]:
        """Of the URLs."""
        rows = self._database.rows("SELECT state, count(*) FROM archived_urls WHERE job = ? GROUP BY state", self._job)
        return Counter({State(state): count for state, count in rows})
