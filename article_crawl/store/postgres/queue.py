"""The queue as one of several workers sees it. It serves a lane only while it has that lane's host to itself."""

from collections.abc import Collection

from article_crawl.store.database import Database, placeholders
from article_crawl.store.queue import HAS_PAGES, Lane, LeaseRow, Queue

# A host's last worker has this long to come back for it, as it has the connection and any cookie of a redirect.
FIRST_REFUSAL_SECONDS = 0.25
_LANES = "(SELECT * FROM lanes WHERE {}) lanes JOIN hosts h ON h.id = lanes.host"


class SharedQueue(Queue):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.worker = 0

    @property
    def _of_run(self) -> str:
        """A job's pages are left to its own workers, which know its term."""
        return super()._of_run + ("" if self.job else " AND job NOT IN (SELECT job FROM workers WHERE job != 0)")

    def open_lane(self, host: int, site: int, now: float, *, is_for_job: bool = False) -> int:
        # It always writes, so that a worker that is closing the lane as empty meets a conflict.
        return self._wake_lane((host, site, self.job if is_for_job else 0), now)

    def ready_lanes(self, now: float, limit: int) -> list[Lane]:
        """Their hosts stay locked until the transaction ends; see `hold`."""
        rows = self._database.rows(
            f"SELECT lanes.id, host, lanes.site FROM {_LANES.format(f'ready <= ?1 AND {self._of_run}')}"
            " WHERE coalesce(worker, ?2) = ?2 OR (is_held = 0 AND ready <= ?3)"
            " ORDER BY ready LIMIT ?4 FOR UPDATE OF h SKIP LOCKED",
            *(now, self.worker, now - FIRST_REFUSAL_SECONDS, limit),
        )
        return [Lane(*row) for row in rows]

    def next_ready(self) -> float | None:
        """Of the lanes that no other worker has a claim to."""
        ready: float | None = self._database.value(
            f"SELECT ready FROM {_LANES.format(f'ready IS NOT NULL AND {self._of_run}')}"
            " WHERE coalesce(worker, ?1) = ?1 ORDER BY ready LIMIT 1",
            self.worker,
        )
        return ready

    def has_work_before(self, moment: float) -> bool:
        """For any worker of this run, the pages that others are fetching included."""
        is_leased = "id IN (SELECT lane FROM leases JOIN pages p ON p.id = page)"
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
        return self._database.row(query, host, self.worker) is not None

    def hold(self, hosts: Collection[int], is_held: bool) -> None:
        if hosts:
            query = f"UPDATE hosts SET worker = ?, is_held = ? WHERE id IN ({placeholders(len(hosts))})"
            self._database.run(query, self.worker, is_held, *hosts)

    def take_from(self, worker: int) -> tuple[list[int], list[LeaseRow]]:
        """Ends all of a worker's leases, on hosts and on pages."""
        leases = self._database.rows(
            "DELETE FROM leases l USING pages p, hosts h WHERE p.id = page AND h.id = p.host AND is_held = 1"
            " AND worker = ? RETURNING page, l.priority, leased_at",
            worker,
        )
        query = "UPDATE hosts SET worker = NULL, is_held = 0 WHERE is_held = 1 AND worker = ? RETURNING id"
        return [host for (host,) in self._database.rows(query, worker)], [LeaseRow(*row) for row in leases]
