"""The Scrapy scheduler: a thin bridge between the engine and Frontera's FrontierManager."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import AsyncIterator, Coroutine, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from typing import Any, Protocol, Self, cast

import frontera
from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.settings import BaseSettings
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from article_crawl.analysis.summary import Report, Summary, summarize
from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.core.records import Outcome, Problem, Record
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import MESSAGE, Fetch, Lease, Mode, Seed
from article_crawl.frontier.robots import NotYet
from article_crawl.store.jobs import Job
from article_crawl.store.postgres.workers import Lead

logger = logging.getLogger(__name__)

crawl_ended = object()  # a Scrapy signal, sent with `summary`
LEAD_POLL_SECONDS = 1
_WAKE = "wake_engine"


class Postponed(DropItem):
    """This fetch is left to the next run, or to the worker that has taken its host."""

    def __init__(self) -> None:
        super().__init__("Left to the next run", log_level="DEBUG")


class FrontierSpider(Protocol):
    frontier: frontera.FrontierManager

    def request_for(self, lease: Lease) -> Request: ...

    async def work(self) -> None: ...

    def report(self) -> Report: ...


def open_frontier(settings: BaseSettings, seeds: Sequence[Seed], mode: Mode, run: str = "") -> frontera.FrontierManager:
    logging.getLogger("manager").setLevel(logging.WARNING)  # Frontera logs several lines for every call
    frontier_settings = frontera.Settings(settings["FRONTERA_SETTINGS"])
    frontier_settings.set("CRAWL_CONFIG", Config.from_settings(settings))
    frontier_settings.set("CRAWL_MODE", mode)
    frontier_settings.set("CRAWL_RUN", run)
    frontier = frontera.FrontierManager.from_settings(frontier_settings)
    if seeds:
        frontier.add_seeds([frontera.Request(seed.url, meta={MESSAGE: seed}) for seed in seeds])
    return frontier


def scheduler_of(crawler: Crawler) -> "FrontierScheduler":
    return cast(FrontierScheduler, crawler.engine.scheduler)


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(FrontierSpider, crawler.spider)
        self._frontier = self._spider.frontier
        self.backend: CrawlBackend = self._frontier.backend
        self._requests: deque[Request] = deque()
        self._wake_call = Request("data:,", meta={_WAKE: True})
        self._alarm: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Future[None]] = set()
        self._pulse: asyncio.Future[None] | None = None
        self._work: asyncio.Future[None] | None = None
        self._error: CrawlError | None = None
        self._started_at = self.backend.now()
        crawler.signals.connect(self._on_spider_error, signals.spider_error)
        crawler.signals.connect(self._on_item_error, signals.item_error)
        crawler.signals.connect(self._on_item_dropped, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        if seconds := self.backend.crew.pulse:
            self._pulse = asyncio.ensure_future(self._show_life(seconds))

    async def _show_life(self, seconds: float) -> None:
        with self._stopping_on_error():
            while True:
                await asyncio.sleep(seconds)
                self.backend.show_life()

    def close(self, reason: str) -> "Deferred[None]":
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])
        if self._alarm:
            self._alarm.cancel()
        if self._pulse:
            self._pulse.cancel()
        backend = self.backend
        is_recrawl, work, now = backend.mode is not Mode.COLLECT, backend.ending.work, backend.now()
        summary = Summary(reason, now - self._started_at, work, Counter(), [], [], None, None)
        with self._stopping_on_error(), backend.store.database.explained_errors():
            summary = summarize(backend.store, reason, work, self._started_at, now, is_recrawl)
            summary = replace(summary, unrendered=backend.rendering.backlog())
            summary = summary.with_report(self._spider.report())
        try:
            self._frontier.stop()
        except CrawlError as error:
            self._error = self._error or error
        if self._error:
            summary = replace(summary, error=str(self._error))
        self._crawler.signals.send_catch_log(crawl_ended, summary=summary)

    def has_pending_requests(self) -> bool:
        return bool(self._requests or self._tasks) or not self._frontier.finished

    def enqueue_request(self, request: Request) -> bool:
        if "lease" in request.meta:  # a downloader middleware sends it round again
            self._requests.append(request)
        elif _WAKE not in request.meta:
            logger.warning("%s was dropped: the frontier decides what is fetched, so add it as a seed.", request.url)
            return False
        return True

    def next_request(self) -> Request | None:
        self._work = self._work or self._in_background(self._do_work())
        if not self._requests and not self._error:
            with self._stopping_on_error():
                leases = [request.meta[MESSAGE] for request in self._frontier.get_next_requests()]
                self._requests.extend(map(self._spider.request_for, leases))
                self._hand_on_articles()
                self._set_alarm()
        return self._requests.popleft() if self._requests else None

    def downloaded(self, fetch: Fetch) -> None:
        with self._stopping_on_error():
            self.backend.downloaded(fetch)
            self.wake_engine()

    async def _do_work(self) -> None:
        with self._stopping_on_error():
            await self._spider.work()

    def pick(self, job: Job, urls: Sequence[str], state: Any) -> list[bool]:
        self.wake_engine()  # it looks only after this call
        return self.backend.pick(job, urls, state)

    def take_turn(self, url: str, origin: str) -> Lease | NotYet | Problem:
        self.wake_engine()  # robots.txt may have to be fetched first
        return self.backend.take_turn(url, origin)

    def occupy_host(self, lease: Lease) -> None:
        if not self.backend.occupy_host(lease):
            raise Postponed
        self.wake_engine()

    @asynccontextmanager
    async def leading(self) -> AsyncIterator[bool]:
        """For work that one worker does for all. It gives False once another has done it."""
        backend = self.backend
        while (lead := backend.transact(lambda _: backend.crew.try_to_lead())) is Lead.WAITING:
            await asyncio.sleep(LEAD_POLL_SECONDS)
        yield lead is Lead.LEADING
        backend.transact(lambda _: backend.crew.end_lead())

    @contextmanager
    def side_request(self) -> Iterator[None]:
        """Keeps one of CONCURRENT_REQUESTS free."""
        self.backend.side_requests += 1
        try:
            yield
        finally:
            self.backend.side_requests -= 1
            self.wake_engine()

    def settle(self, fetches: Sequence[Fetch]) -> dict[int, Record]:
        """Commits them together. Returns the article that each has added, if any, by its lease's id."""
        with self.backend.one_commit() as articles:
            for fetch in fetches:
                request = frontera.Request(fetch.lease.url, meta={MESSAGE: fetch})
                if fetch.status is None:
                    self._frontier.request_error(request, fetch.problem.detail if fetch.problem else "")
                else:
                    self._frontier.page_crawled(frontera.Response(fetch.lease.url, fetch.status, request=request))
        self._hand_on_articles()
        return articles

    def _hand_on_articles(self) -> None:
        """A page can become an article with no fetch of its own, as when its canonical URL turns out to be dead."""
        while self.backend.outbox:
            self._in_background(
                self._crawler.engine.scraper.start_itemproc_async(self.backend.outbox.pop(0), response=None)
            )

    def _in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Future[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self.wake_engine())
        return task

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        # With no room for more, the end of a fetch wakes the engine.
        if self.backend.next_due is not None and self.backend.room() > 0:
            self._alarm = asyncio.get_running_loop().call_later(
                self.backend.next_due - self.backend.now(), self.wake_engine
            )

    def wake_engine(self) -> None:
        """An engine that was given nothing sleeps for 5 s, unless a request arrives."""
        if self._crawler.engine.scheduler is self:
            self._crawler.engine.crawl(self._wake_call)

    def _on_spider_error(self, failure: Failure, response: Any) -> None:
        if (request := getattr(response, "request", None)) and "lease" in request.meta:
            self._on_item_error(Fetch(request.meta["lease"], self.backend.now()), failure)

    def _on_item_error(self, item: Any, failure: Failure) -> None:
        if isinstance(item, Fetch):
            self._give_up(item, Problem(Outcome.EXTRACTION_FAILED, repr(failure.value)[:200]))

    def _on_item_dropped(self, item: Any, exception: BaseException) -> None:
        is_left = self._error or isinstance(exception, Postponed)
        if isinstance(item, Fetch) and self.backend.is_unsettled(item.lease) and not is_left:
            self._give_up(item, Problem(Outcome.EXCLUDED, f"an item pipeline dropped it: {exception}"[:200]))

    def _give_up(self, fetch: Fetch, problem: Problem) -> None:
        with self._stopping_on_error():
            self.settle([replace(fetch, problem=problem, status=None)])

    def stop(self, error: CrawlError) -> None:
        """Ends the crawl. What is not settled yet goes back into the queue."""
        if self._error is None:
            self._error = error
            self._requests.clear()
            self._in_background(self._crawler.engine.close_spider_async(reason="error"))

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except CrawlError as error:
            self.stop(error)
        except Exception as error:  # Scrapy would only log it, and then wait for ever
            logger.exception("The frontier failed.")
            self.stop(CrawlError(f"The frontier failed with {error!r}."))
