"""Notices that the clock was set back, and moves the crawl's times with it, so that each wait keeps its length.

store/times.py lists the columns.
"""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from article_crawl.download.gate import CLOCK_TOLERANCE
from article_crawl.frontier import planning
from article_crawl.store import Store
from article_crawl.store.unit_of_work import Staged

logger = logging.getLogger(__name__)

_MOVES = "clock moves"  # a note that counts them, so that of several workers only the first moves the stored times


class ClockWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._offset = Staged(store.database, self._present_offset())  # as at the last transaction
        self._moves = Staged(store.database, store.notes.get(_MOVES))

    def begin(self) -> None:
        """Before anything reads the stored times. Time since the last run is unknown, so no wait is shortened by it."""
        if self._stored_lead() > CLOCK_TOLERANCE:
            with self._store.transaction():
                if (seconds := self._stored_lead()) > CLOCK_TOLERANCE:  # or another worker has been here first
                    self._move_back(seconds, self._store.database.now())

    def has_gone_back(self) -> bool:
        """Only a transaction can be sure, as it asks a database server for its time."""
        return self._offset.value - self._present_offset() > CLOCK_TOLERANCE

    def check(self, move_memory: Callable[[float], None]) -> None:
        """A transaction's first step. `move_memory` is given the time, and may be called again after a conflict."""
        offset = self._present_offset()
        if (seconds := self._offset.value - offset) > CLOCK_TOLERANCE:
            if (moves := self._store.notes.get(_MOVES)) == self._moves.value:
                self._move_back(seconds, self._store.database.now())
            else:
                self._moves.set(moves)
            move_memory(self._store.database.now())
        self._offset.set(offset)

    def _present_offset(self) -> float:
        return self._store.database.now() - time.monotonic()

    def _stored_lead(self) -> float:
        return max(self._store.times.latest(), planning.latest_time(self._store)) - self._store.database.now()

    def _move_back(self, seconds: float, now: float) -> None:
        self._store.times.move_back(seconds, now)
        planning.move_back(self._store, seconds, now)
        self._moves.set((self._store.notes.get(_MOVES) or 0) + 1)
        self._store.notes.set(_MOVES, self._moves.value)
        message = "The clock has been set back by %s, so the crawl's waits and plans are moved with it."
        self._store.database.unit.after_commit.append(
            lambda: logger.warning(message, timedelta(seconds=round(seconds)))
        )
