"""The Frontera backend. Each of its calls is one transaction, or shares one with others."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self, TypeVar

from frontera import Backend, FrontierManager, Request, Response

from article_crawl.core.collector import collector_paused
from article_crawl.core.config import Config
from article_crawl.core.records import Problem, Record, Route
from article_crawl.core.urls import normalize
from article_crawl.download import politeness
from article_crawl.frontier.admission import Admission, Find, Source
from article_crawl.frontier.contents import Contents
from article_crawl.frontier.crew import Crew
from article_crawl.frontier.duplicates import Duplicates
from article_crawl.frontier.ending import Ending
from article_crawl.frontier.leasing import Leasing
from article_crawl.frontier.messages import MESSAGE, Fetch, Lease, Mode
from article_crawl.frontier.pacing import Pacing
from article_crawl.frontier.picking import Picking
from article_crawl.frontier.render_ledger import RenderLedger
from article_crawl.frontier.revisits import Revisits
from article_crawl.frontier.robots import NotYet, RobotsGate
from article_crawl.frontier.seeding import Seeding
from article_crawl.frontier.settlement import Settlement
from article_crawl.frontier.territory import Territory
from article_crawl.frontier.trap_ledger import TrapLedger
from article_crawl.frontier.turns import Turns
from article_crawl.frontier.url_list import UrlList
from article_crawl.store import Store, open_for_writing, require_crawl
from article_crawl.store.jobs import Job
from article_crawl.store.warc import repair

T = TypeVar("T")
NO_SITE = 0
RETRY_ROUND_SECONDS = 3600  # what "a later run" is to a crawl that never ends
PAGES_PER_WORKER = 4  # downloaded and waiting for extraction
WAITING_FOR_BROWSER = 50  # pages that may do so without holding up other hosts


class CrawlBackend(Backend):
    component_name = "article_crawl backend"
    # One store does the work of Frontera's three, so that a page and its links share a transaction.
    queue = metadata = states = None

    def __init__(self, config: Config, mode: Mode, run: str = "") -> None:
        """Workers with the same `run` serve the same sites."""
        self.config = config
        self.mode = mode
        if mode is not Mode.COLLECT:
            require_crawl(config.database)
        self._cleanup = ExitStack()
        self.store = store = self._cleanup.enter_context(open_for_writing(config.database))
        self.now = store.database.now
        self._failures_retried_at = now = self.now()
        territory = Territory(store)
        self._admission = admission = Admission(store, territory)
        traps = TrapLedger(store, config.trap_budget)
        robots = RobotsGate(store, config, territory, admission, now)
        self._revisits = revisits = Revisits(store, config, admission, mode, now)
        self.ending = ending = Ending(store, admission, Duplicates(store, territory, admission), revisits)
        self._pacing = Pacing(store, config)
        self._seeding = Seeding(store, config, territory, admission)
        self._leasing = Leasing(store, config, admission, robots, self._pacing, traps, ending, revisits)
        contents = Contents(store, admission, traps, ending, revisits)
        self._picking = picking = Picking(store, territory, admission)
        self.rendering = rendering = RenderLedger(store, config, admission)
        self.url_list = UrlList(store, territory, admission, picking, rendering, ending)
        self.crew = _crew(store, config, self._leasing, self._pacing, run)
        self._turns = Turns(store, config, picking, robots, self._pacing, self.crew)
        self._settlement = Settlement(
            store, config, admission, self._seeding, picking, rendering, traps, ending, contents, mode
        )
        self.side_requests = 0  # open or waiting; see download/side.py
        self.next_due: float | None = 0.0  # nothing can be leased before this, unless a fetch ends
        self._has_work = True
        self._reported: list[Fetch] | None = None  # within `one_commit`
        self.outbox: list[Record] = []  # committed articles that the feeds have yet to get

    @classmethod
    def from_manager(cls, manager: FrontierManager) -> Self:
        return cls(*map(manager.settings.get, ("CRAWL_CONFIG", "CRAWL_MODE", "CRAWL_RUN")))

    def frontier_start(self) -> None:
        def start(now: float) -> None:
            self._revisits.begin(now)
            self.crew.join(now)
            if self.mode is not Mode.COLLECT:
                self._seeding.add_all_sites(now)
                self.rendering.queue_missed(now)

        repair(self.config.warc_dir)
        self.transact(start)

    def frontier_stop(self) -> None:
        def stop(now: float) -> None:
            self.crew.leave(now)
            self._revisits.save_memory(now, at_once=True)
            if is_finished and not self.store.queue.job:
                self.store.sites.finish_run()

        with self._cleanup:
            is_finished = self.finished()
            self.transact(stop)

    def add_seeds(self, seeds: list[Request]) -> None:
        def add(now: float) -> None:
            self._seeding.add([seed.meta[MESSAGE] for seed in seeds], now)
            self.rendering.queue_missed(now)

        self.transact(add)

    def add_jobs(self, searches: Sequence[str]) -> None:
        def add(now: float) -> None:
            self._picking.begin(searches, politeness.most_attempts(self.config), now)
            self.crew.others_on(self.store.queue.job, now)
            self.rendering.queue_missed(now)

        self.transact(add)

    def job(self, name: str) -> Job:
        return self.store.jobs.named(name)

    def pick(self, job: Job, urls: Sequence[str], state: Any) -> list[bool]:
        """Whether each URL is new to the job. `state` is saved with them, and may be a function of that answer."""

        def pick(now: float) -> list[bool]:
            nonlocal state
            self.crew.require_lead()
            are_new = self._picking.pick(job, urls, now)
            state = state(are_new) if callable(state) else state  # once, even if the transaction runs again
            self.store.jobs.save_state(job.id, state)
            return are_new

        return self.transact(pick)

    def restart_job(self, job: Job) -> None:
        def restart(now: float) -> None:
            self.crew.require_lead()
            self.store.jobs.clear(job.id)

        self.transact(restart)

    def take_turn(self, url: str, origin: str) -> Lease | NotYet | Problem:
        return self.transact(lambda now: self._turns.take(url, origin, now), NO_SITE)

    def occupy_host(self, lease: Lease) -> bool:
        """False if the lease is stale."""

        def occupy(now: float) -> bool:
            if is_unsettled := self.is_unsettled(lease):
                self._pacing.occupy(lease, now)
            return is_unsettled

        return self.transact(occupy, NO_SITE)

    def get_next_requests(self, max_n_requests: int, **kwargs: Any) -> list[Request]:
        if self.room() <= 0 or self.next_due is None or self.next_due > self.now():
            return []
        if self.mode is Mode.FOREVER and self.now() > self._failures_retried_at + RETRY_ROUND_SECONDS:
            self._failures_retried_at = self.now()
            self.transact(self._seeding.retry_failed)
        leases = self.transact(lambda now: self._lease(min(max_n_requests, self.room()), now), NO_SITE)
        if not leases and self.next_due is not None:
            self.next_due = max(self.next_due, self.now() + self.crew.rest_after_nothing)
        return [Request(lease.url, meta={MESSAGE: lease}) for lease in leases]

    def room(self) -> int:
        """How many more leases may be out."""
        most_unsettled = self.config.concurrency + PAGES_PER_WORKER * self.config.workers
        most_unsettled += min(len(self._pacing.occupying), WAITING_FOR_BROWSER)
        open_requests = self._pacing.downloads + self.side_requests
        return min(self.config.concurrency - open_requests, most_unsettled - len(self._leasing.unsettled))

    @property
    def patience(self) -> float:
        """The longest that a run waits with nothing to do."""
        return max(self.config.longest_wait, self.config.host_limits.delay)

    def is_unsettled(self, lease: Lease) -> bool:
        return lease.id in self._leasing.unsettled

    def may_send(self, lease: Lease) -> bool:
        """False if this process has been paused for so long that another has the host."""
        if not self.crew.is_in_time():
            self.show_life()
        return self.is_unsettled(lease)

    def show_life(self) -> None:
        self.transact(lambda _: None, NO_SITE)

    def downloaded(self, fetch: Fetch) -> None:
        """Frees the host, so that its next download overlaps this page's extraction."""

        def free(now: float) -> None:
            self._pacing.finished(fetch)
            if fetch.lease.trust == "typed" and fetch.address_is_private is not None:
                self.store.sites.decide_privacy(fetch.lease.site, fetch.address_is_private)

        self.transact(free, NO_SITE)

    def page_crawled(self, response: Response) -> None:
        self._report(response.meta[MESSAGE])

    def request_error(self, page: Request, error: str) -> None:
        self._report(page.meta[MESSAGE])

    @contextmanager
    def one_commit(self) -> Iterator[dict[int, Record]]:
        """Settles the fetches that are reported within at its end, and then holds their articles by lease id.

        On PostgreSQL they must be of one site.
        """
        articles: dict[int, Record] = {}
        fetches: list[Fetch] = []
        self._reported = fetches
        try:
            yield articles
        finally:
            self._reported = None
        for fetch, added in zip(fetches, self._settle(fetches) if fetches else (), strict=True):
            if added:
                articles[fetch.lease.id] = added[0]
                self.outbox += added[1:]

    def links_extracted(self, request: Request, links: list[Request]) -> None:
        """For links that other code finds. Those of the pipelines come with their page."""

        def add(now: float) -> None:
            if page := self.store.pages.at(normalize(request.url) or request.url):
                finds = [Find(url) for link in links if (url := normalize(link.url))]
                self._admission.add_pages(finds, Source(page, Route.LINK, page.depth + 1), now)

        self.transact(add)

    def finished(self) -> bool:
        """True also when only paused hosts are left: a run does not sit out a long pause."""
        return not (self._has_work or self._leasing.unsettled or self.outbox or self.mode is Mode.FOREVER)

    def transact(self, work: Callable[[float], T], site: int | None = None) -> T:
        """`work` is given the time. See Database.attempt for what it may do, and for `site`."""

        def whole() -> tuple[T, list[Record], tuple[float | None, bool]]:
            self.crew.check_in(now := self.now())
            result = work(now)
            articles = self.ending.conclude(now := self.now())
            self._revisits.save_memory(now)
            times = (self._leasing.next_due(), self._revisits.next_due)
            due = min((each for each in times if each is not None), default=None)
            return result, articles, self.crew.check_out(now, due, now + self.patience)

        with collector_paused():
            result, articles, (self.next_due, self._has_work) = self.store.database.attempt(whole, site)
        self.outbox += articles
        return result

    def _lease(self, wanted: int, now: float) -> list[Lease]:
        self._revisits.queue_due(now)
        return self._leasing.lease(wanted, now)

    def _report(self, fetch: Fetch) -> None:
        if self._reported is None:
            self.outbox += self._settle([fetch])[0]
        else:
            self._reported.append(fetch)

    def _settle(self, fetches: Sequence[Fetch]) -> list[list[Record]]:
        """Returns the articles that each has added or edited."""

        def settle(fetch: Fetch) -> list[Record]:
            self._pacing.finished(fetch)
            if self.is_unsettled(fetch.lease):
                self.url_list.note_fetch(fetch)
                self._settlement.settle(fetch)
                self._leasing.settled(fetch.lease)
            return self.ending.conclude(self.now())

        return self.transact(lambda _: list(map(settle, fetches)), fetches[0].lease.site)


def _crew(store: Store, config: Config, leasing: Leasing, pacing: Pacing, run: str) -> Crew:
    if not store.database.is_shared:
        return Crew(store, leasing)
    from article_crawl.frontier.shared_crew import SharedCrew  # it needs psycopg

    return SharedCrew(store, config, leasing, pacing, run)
