"""One worker among several. It holds a host while it has work open there, and must show signs of life to keep it."""

import logging
import os
import socket

from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.frontier.crew import Crew
from article_crawl.frontier.leasing import Leasing
from article_crawl.frontier.pacing import Pacing
from article_crawl.store import Store
from article_crawl.store.database import Row
from article_crawl.store.postgres.database import Postgres
from article_crawl.store.postgres.queue import SharedQueue
from article_crawl.store.postgres.workers import Lead, Workers

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25  # for work that others have added or left
OUTAGE_SECONDS = 900
LONGEST_STALL = 10


class SharedCrew(Crew):
    rest_after_nothing = 0.01  # the hosts whose turn it is may be locked by another transaction

    def __init__(self, store: Store, config: Config, leasing: Leasing, pacing: Pacing, run: str) -> None:
        super().__init__(store, leasing)
        assert isinstance(store.database, Postgres)
        assert isinstance(store.queue, SharedQueue)
        self._database, self._queue = store.database, store.queue
        self._workers = Workers(store.database)
        self._pacing = pacing
        self._run = run
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._term = config.lease_seconds
        self.pulse = config.lease_seconds / 4
        self._commits: int | None = None
        self._checked_in = 0  # the worker that began the transaction
        self._sites: list[Row] = []  # of the run, when last looked at
        self._reaps_at = self._sites_read_at = 0.0
        self._held: set[int] = set()
        self._state = {"worker": 0, "expires": 0.0, "lead": Lead.WAITING}
        self._database.undo_too(self._held, self._state)
        self._database.after_rollback.append(self._restore_worker)
        self._database.connection.set("article_crawl.run", run)
        self._database.become_worker(min(config.lease_seconds, LONGEST_STALL), OUTAGE_SECONDS)
        self._database.was_committed = self._was_committed

    def join(self, now: float) -> None:
        self._reap(now)
        self._become(self._workers.join(self._name, self._run, now + self._term), now)

    def leave(self, now: float) -> None:
        self._dismiss(self._queue.worker, now, crashed=False)
        self._forget_leases()
        self._state["worker"] = self._queue.worker = 0

    def check_in(self, now: float) -> None:
        self._commits, self._checked_in = None, self._queue.worker
        if not self._queue.worker:
            return
        if now > self._state["expires"] - self._term / 2:  # what held this worker up may have held up all
            self._reaps_at = now + self._term / 2
        self._commits = self._workers.renew(self._queue.worker, now + self._term, self._queue.job)
        self._state["expires"] = now + self._term
        if self._commits is None:
            self._come_back(now)
        elif now >= self._reaps_at:
            self._reaps_at = now + min(self._term / 4, 1)
            self._reap(now)

    def check_out(self, now: float, due: float | None, horizon: float) -> tuple[float | None, bool]:
        wanted = self._pacing.hosts | {lease.host for lease in self._leasing.unsettled.values()}
        self._queue.hold(wanted - self._held, True)
        self._queue.hold(self._held - wanted, False)
        self._held.clear()
        self._held.update(wanted)
        if self._queue.worker and (self._commits is None or self._state.get("job") != self._queue.job):
            self._state["job"] = self._queue.job
            self._commits = self._workers.renew(self._queue.worker, self._state["expires"], self._queue.job)
        if now > self._sites_read_at + self._term / 4 or not self._sites:
            self._sites_read_at, self._sites = now, self._workers.run_sites()
        has_work = bool(wanted) or (due is not None and due <= horizon) or self._queue.has_work_before(horizon)
        return now + POLL_SECONDS if due is None else min(due, now + POLL_SECONDS), has_work

    def is_in_time(self) -> bool:
        return self._database.now() < self._state["expires"]

    def claim(self, host: int) -> bool:
        return host in self._held or self._queue.lock_host(host)

    def others_on(self, job: int, now: float) -> bool:
        runs = self._workers.runs_on(job, self._queue.worker, now)
        if runs - {self._run}:
            raise CrawlError(
                "Another worker is at this list or search with other arguments; wait until LEASE_SECONDS after its end."
            )
        return bool(runs)

    def try_to_lead(self) -> Lead:
        lead = self._state["lead"] = self._workers.try_to_lead(self._queue.worker, self._run)
        return lead

    def require_lead(self) -> None:
        if self._state["lead"] is not Lead.LEADING:
            raise CrawlError("This worker was silent for longer than LEASE_SECONDS, and has lost its search to others.")

    def end_lead(self) -> None:
        self._workers.end_lead(self._run)
        self._state["lead"] = Lead.DONE

    def _become(self, worker: int, now: float) -> None:
        self._state.update(worker=worker, expires=now + self._term)
        self._queue.worker = worker

    def _restore_worker(self) -> None:
        self._queue.worker = int(self._state["worker"])

    def _come_back(self, now: float) -> None:
        self._state["lead"] = Lead.WAITING
        logger.warning("This worker was silent for longer than LEASE_SECONDS, so others fetch its open pages again.")
        self._forget_leases()
        self._become(self._workers.come_back(self._name, self._run, now + self._term, self._sites), now)

    def _forget_leases(self) -> None:
        self._leasing.unsettled.clear()
        self._pacing.forget()
        self._held.clear()

    def _reap(self, now: float) -> None:
        for worker in self._workers.expired(now):
            logger.info("The worker %s has gone silent, so its leases are ended.", worker.name)
            self._dismiss(worker.id, now, crashed=True)

    def _dismiss(self, worker: int, now: float, *, crashed: bool) -> None:
        hosts, leases = self._queue.take_from(worker)
        self._leasing.take_back(leases, now, crashed=crashed)
        for host in hosts:
            self._queue.wake_host(host, now, None)
        self._workers.remove(worker)

    def _was_committed(self) -> bool:
        if not self._queue.worker:  # it was leaving
            return self._workers.commits(self._checked_in) is None
        return self._commits is not None and self._workers.commits(self._queue.worker) == self._commits
