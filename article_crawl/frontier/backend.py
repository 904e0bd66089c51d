"""The Frontera backend. Each of its calls is one transaction."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from frontera import Backend, FrontierManager, Request, Response

from article_crawl.archive import repair
from article_crawl.config import Config
from article_crawl.frontier.admission import Admission, Find, Source
from article_crawl.frontier.contents import Contents
from article_crawl.frontier.duplicates import Duplicates
from article_crawl.frontier.ending import Ending
from article_crawl.frontier.leasing import Leasing
from article_crawl.frontier.lists import UrlList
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
from article_crawl.policy import politeness
from article_crawl.records import Problem, Record, Route
from article_crawl.store import open_for_writing, require_crawl
from article_crawl.store.jobs import Job
from article_crawl.urls import normalize

RETRY_ROUND_SECONDS = 3600  # what "a later run" is to a crawl that never ends
PAGES_PER_WORKER = 4  # downloaded and waiting for extraction
WAITING_FOR_BROWSER = 50  # pages that may do so without holding up other hosts


class CrawlBackend(Backend):
    component_name = "article_crawl backend"
    # One store does the work of Frontera's three, so that a page and its links share a transaction.
    queue = metadata = states = None

    def __init__(self, config: Config, mode: Mode) -> None:
        self.config = config
        self.mode = mode
        if mode is not Mode.COLLECT:
            require_crawl(config.crawl_dir)
        self._cleanup = ExitStack()
        self.store = store = self._cleanup.enter_context(open_for_writing(config.crawl_dir))
        self._failures_retried_at = now = time.time()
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
        self.url_list = UrlList(store, territory, admission, picking, ending)
        self._turns = Turns(store, config, picking, robots, self._pacing)
        self.rendering = rendering = RenderLedger(store, config, admission)
        self._settlement = Settlement(
            store, config, admission, self._seeding, picking, rendering, traps, ending, contents, mode
        )
        self.side_requests = 0  # open or waiting; see download/side.py
        self.next_due: float | None = 0.0  # nothing can be leased before this, unless a fetch ends
        self.outbox: list[Record] = []  # committed articles that the feeds have yet to get

    @classmethod
    def from_manager(cls, manager: FrontierManager) -> Self:
        return cls(manager.settings.get("CRAWL_CONFIG"), manager.settings.get("CRAWL_MODE"))

    def frontier_start(self) -> None:
        repair(self.config.warc_dir)
        with self.transaction():
            self.store.sites.begin_run()
            # We hold the folder's lock, so whoever took these leases is dead.
            self._leasing.take_back(self.store.queue.end_all_leases(), time.time(), crashed=True)
            self._revisits.note_basis()
            if self.mode is not Mode.COLLECT:
                self._seeding.add_all_sites(time.time())
                self.rendering.pick_up(time.time())

    def frontier_stop(self) -> None:
        with self._cleanup:
            is_finished = self.finished()
            with self.transaction():
                self._leasing.take_back(self.store.queue.end_all_leases(), time.time(), crashed=False)
                self._revisits.save_memory(time.time(), at_once=True)
                if is_finished and not self.store.queue.job:
                    self.store.sites.finish_run()

    def add_seeds(self, seeds: list[Request]) -> None:
        with self.transaction():
            self._seeding.add([seed.meta[MESSAGE] for seed in seeds], time.time())
            self.rendering.pick_up(time.time())

    def add_jobs(self, searches: Sequence[str]) -> None:
        with self.transaction():
            self._picking.begin(searches, politeness.most_attempts(self.config), time.time())
            self.rendering.pick_up(time.time())

    def job(self, name: str) -> Job:
        return self.store.jobs.named(name)

    def pick(self, job: Job, urls: Sequence[str], state: Any) -> list[bool]:
        """Whether each URL is new to the job. `state` is saved with them, and may be a function of that answer."""
        with self.transaction():
            are_new = self._picking.pick(job, urls, time.time())
            self.store.jobs.save_state(job.id, state(are_new) if callable(state) else state)
        return are_new

    def restart_job(self, job: Job) -> None:
        with self.transaction():
            self.store.jobs.clear(job.id)

    def take_turn(self, url: str, origin: str) -> Lease | NotYet | Problem:
        with self.transaction():
            return self._turns.take(url, origin, time.time())

    def occupy_host(self, lease: Lease) -> None:
        with self.transaction():
            self._pacing.occupy(lease, time.time())

    def get_next_requests(self, max_n_requests: int, **kwargs: Any) -> list[Request]:
        now, room = time.time(), min(max_n_requests, self.room())
        if room <= 0 or self.next_due is None or self.next_due > now:
            return []
        with self.transaction():
            self._revisits.queue_due(now)
            if self.mode is Mode.FOREVER and now > self._failures_retried_at + RETRY_ROUND_SECONDS:
                self._failures_retried_at = now
                self._seeding.retry_failed(now)
            leases = self._leasing.lease(room, now)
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

    def downloaded(self, fetch: Fetch) -> None:
        """Frees the host, so that its next download overlaps this page's extraction."""
        with self.transaction():
            self._pacing.finished(fetch)
            if fetch.lease.trust == "typed" and fetch.address_is_private is not None:
                self.store.sites.decide_privacy(fetch.lease.site, fetch.address_is_private)

    def page_crawled(self, response: Response) -> None:
        self._settle(response.meta[MESSAGE])

    def request_error(self, page: Request, error: str) -> None:
        self._settle(page.meta[MESSAGE])

    def links_extracted(self, request: Request, links: list[Request]) -> None:
        """For links that other code finds. Those of the pipelines come with their page."""
        with self.transaction():
            if page := self.store.pages.at(normalize(request.url) or request.url):
                finds = [Find(url) for link in links if (url := normalize(link.url))]
                self._admission.add_pages(finds, Source(page, Route.LINK, page.depth + 1), time.time())

    def finished(self) -> bool:
        """True also when only paused hosts are left: a run does not sit out a long pause."""
        if self._leasing.unsettled or self.outbox or self.mode is Mode.FOREVER:
            return False
        return self.next_due is None or self.next_due > time.time() + self.patience

    def _settle(self, fetch: Fetch) -> None:
        with self.transaction():
            self._pacing.finished(fetch)
            if self.is_unsettled(fetch.lease):
                self.url_list.note_fetch(fetch)
            self._settlement.settle(fetch)
            self._leasing.settled(fetch.lease)
        self._leasing.unsettled.pop(fetch.lease.id, None)

    @contextmanager
    def transaction(self) -> Iterator[float]:
        """Gives the time."""
        with self.store.transaction():
            yield time.time()
            now = time.time()
            articles = self.ending.conclude(now)
            self._revisits.save_memory(now)
            times = (self._leasing.next_due(), self._revisits.next_due)
            self.next_due = min((each for each in times if each is not None), default=None)
        self.outbox += articles
