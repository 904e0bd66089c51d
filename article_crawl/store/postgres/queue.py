"""The queue as one of several workers sees it. It serves a lane only while it has that lane's host to itself."""

from collections.abc import Collection

from article_crawl.store.database import Database, of_page, placeholders
from article_crawl.store.queue import HAS_PAGES, Lane, LeaseRow, Queue
from article_crawl.store.unit_of_work import Staged

# A host's last worker has this long to come back for it, as it has the connection and any cookie of a redirect.
FIRST_REFUSAL_SECONDS = 0.25
_JOBS = "(SELECT job FROM workers WHERE job > 0)"


class SharedQueue(Queue):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.worker = Staged(database, 0)  # the id of this process among the workers

    @property
    def _of_run(self) -> str:
        """A job's pages are left to its own workers, which know its term."""
        return super()._of_run + ("" if self.job else f" AND job NOT IN {_JOBS}")

    def _lanes(self, condition: str) -> str:
        """With their hosts. A list or a search goes first at a host, as a crawl might never leave it a turn."""
        wanted_by_job = f"SELECT 1 FROM lanes other WHERE host = lanes.host AND ready IS NOT NULL AND job IN {_JOBS}"
        yielding = "" if self.job else f" AND ({wanted_by_job} LIMIT 1) IS NULL"
        lanes = f"SELECT * FROM lanes WHERE {condition} AND {self._of_run}{yielding}"
        return f"({lanes}) lanes JOIN hosts h ON h.id = lanes.host"

    def open_lane(self, host: int, site: int, now: float, *, is_for_job: bool = False) -> int:
        # It always writes, so that a worker that is closing the lane as empty meets a conflict.
        return self._wake_lane((host, site, self.job if is_for_job else 0), now)

    def ready_lanes(self, now: float, limit: int) -> list[Lane]:
        """Their hosts stay locked until the transaction ends; see `hold`."""
        rows = self._database.rows(
            f"SELECT lanes.id, host, lanes.site, sorted_priority, sorted_page FROM {self._lanes('ready <= ?1')}"
            " WHERE coalesce(worker, ?2) = ?2 OR (is_held = 0 AND ready <= ?3)"
            " ORDER BY ready LIMIT ?4 FOR UPDATE OF h SKIP LOCKED",
            *(now, self.worker.value, now - FIRST_REFUSAL_SECONDS, limit),
        )
        return [Lane(*row) for row in rows]

    def next_ready(self) -> float | None:
        """Of the lanes that no other worker has a claim to."""
        ready: float | None = self._database.value(
            f"SELECT ready FROM {self._lanes('ready IS NOT NULL')}"
            " WHERE coalesce(worker, ?1) = ?1 ORDER BY ready LIMIT 1",
            self.worker.value,
        )
        return ready

    def has_work_before(self, moment: float) -> bool:
        """For any worker of this run, the pages that others are fetching included."""
        is_leased = f"id IN (SELECT {of_page('lane')} FROM leases)"
        return bool(
            self._database.value(
                f"SELECT EXISTS (SELECT 1 FROM lanes WHERE ready <= ? AND {self._of_run}) OR EXISTS ("
                f"SELECT 1 FROM lanes WHERE host IN (SELECT id FROM hosts WHERE is_held = 1) AND {self._of_run}"
                f" AND ({HAS_PAGES} OR {is_leased}))",
                moment,
            )
        )

    def lock_host(self, host: int) -> bool:
        query = "SELECT 1 FROM hosts WHERE id = ? AND (is_held = 0 OR worker = ?) FOR UPDATE SKIP LOCKED"
        return self._database.row(query, host, self.worker.value) is not None

    def hold(self, hosts: Collection[int], is_held: bool) -> None:
        if hosts:
            query = f"UPDATE hosts SET worker = ?, is_held = ? WHERE id IN ({placeholders(len(hosts))})"
            self._database.run(query, self.worker.value, is_held, *hosts)

    def take_from(self, worker: int) -> tuple[list[int], list[LeaseRow]]:
        """Ends all of a worker's leases, on hosts and on pages."""
        leases = self._database.rows(
            f"DELETE FROM leases WHERE {of_page('host')} IN (SELECT id FROM hosts WHERE is_held = 1 AND worker = ?)"
            " RETURNING page, priority, leased_at",
            worker,
        )
        query = "UPDATE hosts SET worker = NULL, is_held = 0 WHERE is_held = 1 AND worker = ? RETURNING id"
        return [host for (host,) in self._database.rows(query, worker)], [LeaseRow(*row) for row in leases]
