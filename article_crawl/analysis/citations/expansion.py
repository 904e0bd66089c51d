"""Asks link shorteners where their links lead. No other host is contacted."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response
from scrapy.settings import Settings
from selectolax.lexbor import LexborHTMLParser

from article_crawl.analysis.citations.shorteners import Shorteners
from article_crawl.analysis.wording import counted, local_time
from article_crawl.core.config import Config
from article_crawl.core.records import Outcome
from article_crawl.core.responses import REDIRECT_STATUSES
from article_crawl.core.urls import normalize
from article_crawl.download import politeness
from article_crawl.download.direct import run_with_engine
from article_crawl.download.failures import problem_of
from article_crawl.extraction.link_list import Base, LinkList
from article_crawl.frontier.responses import flat_headers, header_of, location_in
from article_crawl.store import Store
from article_crawl.store.short_links import ShortLinkQueue, ShortLinks, Waiting

_LARGEST_ANSWER = 1024 * 1024
_REFRESH_BYTES = 64 * 1024  # a meta refresh is near the start
_SHOWN_PROBLEMS = 10


@dataclass(frozen=True, slots=True)
class _Answer:
    target: str | None = None
    problem: str | None = None
    is_temporary: bool = False
    is_refusal: bool = False  # the trouble is with the host, not the link
    retry_after: float = 0


class Expansion:
    def __init__(self, store: Store, config: Config, shorteners: Shorteners, tell: Callable[[str], None]) -> None:
        self._store = store
        self._config = config
        self._shorteners = shorteners
        self._tell = tell
        self._known = ShortLinks(store.database)
        self._queue = ShortLinkQueue(self._known)
        self._served: set[str] = set()  # hosts that a task is working off, or that this run has given up
        self._failures: Counter[str] = Counter()  # in a row, by host
        self._ready: dict[str, float] = {}
        self._resolved = 0
        self._problems: Counter[str] = Counter()
        self._told_at = time.monotonic()

    def run(self, urls: Iterable[str], settings: Settings) -> None:
        """Resolves those of `urls` that are short links and not yet known."""
        for url in urls:
            if self._shorteners.host_of(url) and (step := self._shorteners.next_step(url, self._known)):
                self._queue.add(*step)
        waiting = self._queue.waiting()
        if not waiting:
            self._tell("No short link is left to resolve.")
            return
        self._tell(f"Resolving {counted(sum(waiting.values()), 'short link')} on {counted(len(waiting), 'host')}.")
        run_with_engine(settings, self._work)
        self._tell_progress()
        for problem, count in self._problems.most_common(_SHOWN_PROBLEMS):
            self._tell(f"  {count:,} on {problem}")

    def close(self) -> None:
        self._queue.close()

    async def _work(self, engine: ExecutionEngine) -> None:
        self._engine = engine
        self._room = asyncio.Semaphore(self._config.concurrency)
        try:
            async with asyncio.TaskGroup() as self._tasks:
                for host in self._queue.waiting():
                    self._wake(host)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _wake(self, host: str) -> None:
        if host not in self._served:
            self._served.add(host)
            self._tasks.create_task(self._serve(host))

    async def _serve(self, host: str) -> None:
        self._ready.setdefault(host, self._store.notes.get(_rest_note(host)) or 0)
        attempts: Counter[str] = Counter()  # at the link that is first in line
        while link := self._queue.first(host):
            if not await self._wait_for(host):
                return
            async with self._room:
                answer = await self._ask(link.url)
            attempts = Counter({link.url: attempts[link.url] + 1})
            self._record(host, link, answer, attempts[link.url])
            if not answer.is_temporary or attempts[link.url] > self._config.retries:
                self._finish(host, link, answer)
        self._served.remove(host)

    async def _wait_for(self, host: str) -> bool:
        """False if the host is to be left alone for the rest of this run."""
        wait = self._ready[host] - time.time()
        if self._failures[host] >= politeness.FAILURES_BEFORE_PAUSE:
            self._tell(f"{host} has failed {self._failures[host]} times in a row, so its links are left for later.")
            return False
        if wait > max(self._config.longest_wait, self._config.limits_of(host).delay):
            self._tell(f"{host} is left alone until {local_time(self._ready[host])}; run this again after that.")
            return False
        await asyncio.sleep(max(wait, 0))
        return True

    async def _ask(self, url: str) -> _Answer:
        request = Request(url, meta={"trust": "public", "download_maxsize": _LARGEST_ANSWER})
        try:
            return _read(await self._engine.download_async(request), url)
        except Exception as error:
            problem = problem_of(error, request)
            is_network = problem.outcome is Outcome.NETWORK_ERROR
            return _Answer(problem=problem.detail, is_temporary=is_network, is_refusal=is_network)

    def _record(self, host: str, link: Waiting, answer: _Answer, attempts: int) -> None:
        now, rest = time.time(), self._config.limits_of(host).delay
        self._failures[host] = self._failures[host] + 1 if answer.is_refusal else 0
        if answer.is_refusal:
            rest = max(rest, politeness.retry_wait(attempts, self._config))
        self._ready[host] = now + max(rest, answer.retry_after)
        with self._store.transaction():
            self._known.save(link.url, answer.target, answer.problem, now)
            if answer.retry_after > 0:
                self._store.notes.set(_rest_note(host), now + answer.retry_after)

    def _finish(self, host: str, link: Waiting, answer: _Answer) -> None:
        self._queue.finish(link.url)
        if answer.target is None:
            problem = f"{host}: {answer.problem}"
            is_room = problem in self._problems or len(self._problems) < 1000
            self._problems[problem if is_room else "any host: another cause"] += 1
        else:
            self._resolved += 1
            if step := self._shorteners.next_step(answer.target, self._known, link.steps + 1):
                self._queue.add(*step)
                self._wake(step[1])
        if 0 < self._config.progress_interval < time.monotonic() - self._told_at:
            self._tell_progress()

    def _tell_progress(self) -> None:
        self._told_at = time.monotonic()
        left = sum(self._queue.waiting().values())
        self._tell(f"Short links: {self._resolved:,} resolved, {self._problems.total():,} failed, {left:,} left.")


def _rest_note(host: str) -> str:
    return f"shortener rests until: {host}"


def _read(response: Response, url: str) -> _Answer:
    status = response.status
    if status in REDIRECT_STATUSES or status == 200:
        location = location_in(flat_headers(response.headers))
        target = _refresh_target(response.body, url) if status == 200 else normalize(location, url)
        return _Answer(target) if target and target != url else _Answer(problem="the answer leads to no other web page")
    retry_after, date = (header_of(response, name) for name in (b"retry-after", b"date"))
    return _Answer(
        problem=f"HTTP {status}",
        is_temporary=politeness.is_temporary(status),
        is_refusal=politeness.is_refusal(status),
        retry_after=politeness.requested_rest(retry_after, date, time.time()).seconds,
    )


def _refresh_target(body: bytes, url: str) -> str | None:
    links = LinkList(Base(None, url))
    for node in LexborHTMLParser(body[:_REFRESH_BYTES].decode(errors="replace")).css("meta[http-equiv]"):
        links.add_tag("meta", node.attributes)
    return next((link.url for link in links.as_tuple()), None)
