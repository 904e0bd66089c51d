"""The processes that share a crawl. On SQLite there is only this one; for PostgreSQL see shared_crew.py."""

from article_crawl.frontier.leasing import Leasing
from article_crawl.store import Store
from article_crawl.store.postgres.workers import Lead


class Crew:
    """All but `is_in_time` are called within a transaction."""

    pulse: float | None = None  # the most seconds from one transaction to the next
    rest_after_nothing = 0.0  # seconds, when a look for work has found none

    def __init__(self, store: Store, leasing: Leasing) -> None:
        self._store = store
        self._leasing = leasing

    def join(self, now: float) -> None:
        self._store.sites.begin_run()
        # We hold the folder's lock, so whoever took these leases is dead.
        self._leasing.take_back(self._store.queue.end_all_leases(), now, crashed=True)

    def leave(self, now: float) -> None:
        self._leasing.take_back(self._store.queue.end_all_leases(), now, crashed=False)

    def check_in(self, now: float) -> None:
        """A transaction's first step."""

    def check_out(self, now: float, due: float | None, horizon: float) -> tuple[float | None, bool]:
        """Its last. Takes when this worker has work next; gives when to look again, and if any has work in time."""
        return due, due is not None and due <= horizon

    def is_in_time(self) -> bool:
        """Whether no one else can have taken over this worker's leases."""
        return True

    def claim(self, host: int) -> bool:
        """For a request that is not from the queue."""
        return True

    def others_on(self, job: int, now: float) -> bool:
        """Whether workers with the same command are at this job. Raises if any with another are."""
        return False

    def try_to_lead(self) -> Lead:
        return Lead.LEADING

    def require_lead(self) -> None:
        pass

    def end_lead(self) -> None:
        pass
