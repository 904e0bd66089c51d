"""Notices that the clock was set back, and moves the crawl's times with it, so that each wait keeps its length.

store/times.py lists the columns.
"""

import logging
from datetime import timedelta

from article_crawl.download.gate import CLOCK_TOLERANCE
from article_crawl.frontier import planning
from article_crawl.store import Store

logger = logging.getLogger(__name__)


class ClockWatch:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self) -> None:
        """Before anything reads the stored times. Time since the last run is unknown, so no wait is shortened by it."""
        if self._stored_lead() > CLOCK_TOLERANCE:
            with self._store.transaction():
                if (seconds := self._stored_lead()) > CLOCK_TOLERANCE:  # or another worker has been here first
                    self._move_back(seconds, self._store.database.now())

    def _stored_lead(self) -> float:
        return max(self._store.times.latest(), planning.latest_time(self._store)) - self._store.database.now()

    def _move_back(self, seconds: float, now: float) -> None:
        self._store.times.move_back(seconds, now)
        planning.move_back(self._store, seconds, now)
        message = "The clock has been set back by %s, so the crawl's waits and plans are moved with it."
        self._store.database.unit.after_commit.append(
            lambda: logger.warning(message, timedelta(seconds=round(seconds)))
        )
