"""Tries failed and blocked pages again as time passes, however often or seldom the crawler runs."""

from article_crawl.core.records import Outcome
from article_crawl.frontier.admission import Admission, start_rank
from article_crawl.frontier.policy import priority
from article_crawl.store import Store
from article_crawl.store.pages import Page

FIRST_WAIT = 300.0
LONGEST_WAIT = 4 * 86400.0
GIVE_UP_AFTER = 31 * 86400.0
WAIT_AFTER_RECOVERY = 20 * 3600.0
SAME_SPELL = 3600.0
SECOND_LOOK = 7200.0  # at a page that held nothing of what its link promised


class Retries:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission
        self._recovered: dict[int, float] = {}  # by site: the earliest start of trouble that this round has acted on

    def schedule(self, page: int, failing_since: float | None, now: float) -> None:
        """The wait is as long as the trouble has lasted, so it doubles."""
        since = failing_since or now
        next_try = now + min(max(now - since, FIRST_WAIT), LONGEST_WAIT) if now - since < GIVE_UP_AFTER else None
        self._store.fetches.save(page, failing_since=since, next_try=next_try)

    def note_recovery(self, site: int, failing_since: float, now: float) -> None:
        """A page answers again, so those of its site that failed while it did need not wait for days."""
        if failing_since < self._recovered.get(site, now):
            self._recovered[site] = failing_since - SAME_SPELL
            self._store.fetches.shorten_waits(site, self._recovered[site], WAIT_AFTER_RECOVERY, now)

    def queue_due(self, now: float) -> None:
        self._recovered.clear()
        self._queue(self._store.fetches.to_try_again(before=now), now)

    def queue_all(self, now: float) -> None:
        """For a run that the user has started, who may have mended the cause. Pauses for walls end too."""
        self._store.sites.end_pauses()
        self._queue(self._store.fetches.to_try_again(before=None), now)

    def _queue(self, pages: list[int], now: float) -> None:
        for page in map(self._store.pages.get, pages):
            if page.outcome is not Outcome.CRASHED and not page.is_pending and not self._is_behind_retry(page):
                self._admission.enqueue(page, start_rank(page.role) if page.role else priority.LAST, now)

    def _is_behind_retry(self, page: Page) -> bool:
        """A wall that only a redirect led to is asked for again only if that redirect comes again."""
        wall = self._store.suspects.get(page.id) if page.outcome is Outcome.BLOCKED else None
        return bool(wall and wall.source and self._store.fetches.get(wall.source).failing_since)
