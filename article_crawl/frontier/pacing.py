"""Keeps each host's delay, concurrency, back-off and pauses."""

from collections import Counter

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome
from article_crawl.download import politeness
from article_crawl.frontier.messages import Fetch, Lease
from article_crawl.store import Store
from article_crawl.store.hosts import Host


class Pacing:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        self._downloading: set[int] = set()
        self._downloads_by_host: Counter[int] = Counter()
        self.occupying: set[int] = set()  # leases that hold their host with no download of their own
        self.owed_to_queue: set[int] = set()  # hosts whose last turn went to a spider's own request
        store.database.undo_too(self._downloading, self._downloads_by_host, self.occupying)

    @property
    def hosts(self) -> set[int]:
        """Those with an open request."""
        return set(self._downloads_by_host)

    def forget(self) -> None:
        """The open requests' hosts have passed to other workers."""
        self._downloading.clear()
        self._downloads_by_host.clear()
        self.occupying.clear()

    @property
    def downloads(self) -> int:
        return len(self._downloading)

    def is_busy(self, host: Host) -> bool:
        # A host that is failing gets one request at a time, or its back-off would mean little.
        return self._downloads_by_host[host.id] >= (
            1 if host.failures else self._config.limits_of(host.name).concurrency
        )

    def next_turn(self, host: Host) -> tuple[float, str | None]:
        """When the host may be asked again, and the reason if that is a pause."""
        after_delay = host.last_request + self._delay(host)
        if host.rest_until > after_delay:
            return host.rest_until, host.rest_reason
        is_long = host.crawl_delay > self._config.longest_wait
        return after_delay, f"its Crawl-delay is {host.crawl_delay:g} s" if is_long else None

    def started(self, lease: Lease) -> None:
        self._downloading.add(lease.id)
        self.owed_to_queue.discard(lease.host)
        self._downloads_by_host[lease.host] += 1
        self._store.hosts.update(lease.host, last_request=lease.started_at)

    def occupy(self, lease: Lease, now: float) -> None:
        """Counts as an open request to the host, until `finished`."""
        self.occupying.add(lease.id)
        self._downloads_by_host[lease.host] += 1
        self._store.hosts.update(lease.host, last_request=now)

    def finished(self, fetch: Fetch) -> None:
        """The delay counts from here, so that no jitter on the way can shorten it as the server sees it."""
        lease, now = fetch.lease, fetch.finished_at
        if lease.id not in self._downloading and lease.id not in self.occupying:
            return
        self._downloading.discard(lease.id)
        self.occupying.discard(lease.id)
        self._downloads_by_host -= Counter([lease.host])
        host = self._store.hosts.get(lease.host)
        rests = [
            politeness.Rest(host.rest_until - now, host.rest_reason),
            politeness.bandwidth_rest(len(fetch.body), now - lease.started_at, self._config.limits_of(host.name)),
        ]
        failures = host.failures
        if (cause := _trouble(fetch)) is None:
            failures = 0
        elif not lease.is_retry or fetch.status in (429, 503):  # one broken page says nothing about its host
            failures += 1
            rests.append(politeness.failure_rest(failures, cause, self._delay(host), self._config))
        if not fetch.is_success:
            rests.append(politeness.requested_rest(fetch.header(b"retry-after"), fetch.header(b"date"), now))
        rest = max(rests, key=lambda rest: rest.seconds)
        self._store.hosts.update(
            host.id, last_request=now, rest_until=now + rest.seconds, rest_reason=rest.reason, failures=failures
        )
        self._store.queue.wake_host(host.id, *self.next_turn(self._store.hosts.get(host.id)))

    def _delay(self, host: Host) -> float:
        return max(self._config.limits_of(host.name).delay, host.crawl_delay)


def _trouble(fetch: Fetch) -> str | None:
    if fetch.problem and fetch.problem.outcome is Outcome.NETWORK_ERROR:
        return fetch.problem.detail
    # File servers answer 403 for what they do not have.
    if fetch.status and politeness.is_refusal(fetch.status) and not (fetch.status == 403 and fetch.lease.is_guess):
        return f"HTTP {fetch.status}"
    return None
