"""Asks link shorteners where their links lead. No other host is contacted."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from selectolax.lexbor import LexborHTMLParser

from article_crawl.analysis.citations.shorteners import Shorteners
from article_crawl.analysis.wording import counted, local_time
from article_crawl.core.config import Config
from article_crawl.core.responses import REDIRECT_STATUSES, Answer, Failure
from article_crawl.core.text import decode
from article_crawl.core.urls import normalize, split_url
from article_crawl.download import politeness
from article_crawl.download.client import Client, OnHold
from article_crawl.download.direct import DirectTurns, run_with_crawler
from article_crawl.extraction.link_list import Base, LinkList
from article_crawl.store import Store
from article_crawl.store.short_links import ShortLinkQueue, ShortLinks, Waiting

_LARGEST_ANSWER = 1024 * 1024
_REFRESH_BYTES = 64 * 1024  # a meta refresh is near the start
_SHOWN_PROBLEMS = 10


class Expansion:
    def __init__(self, store: Store, config: Config, shorteners: Shorteners, tell: Callable[[str], None]) -> None:
        self._store = store
        self._config = config
        self._shorteners = shorteners
        self._tell = tell
        self._known = ShortLinks(store.database)
        self._queue = ShortLinkQueue(self._known)
        self._served: set[str] = set()  # hosts that a task is working off, or that this run has given up
        self._turns = DirectTurns(config, is_interactive=False)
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
        run_with_crawler(settings, self._work)
        self._tell_progress()
        for problem, count in self._problems.most_common(_SHOWN_PROBLEMS):
            self._tell(f"  {count:,} on {problem}")

    def close(self) -> None:
        self._queue.close()

    async def _work(self, crawler: Crawler) -> None:
        self._client = Client(crawler, self._config, self._turns)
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
        """One link at a time, until none is left or the host is to be left alone for the rest of this run."""
        hosts = self._turns.store.hosts
        while link := self._queue.first(host):
            state = hosts.ensure(split_url(link.url)[1])
            if (rest_until := self._store.notes.get(_rest_note(host)) or 0) > state.rest_until:
                hosts.update(state.id, rest_until=rest_until)
            if state.failures >= politeness.FAILURES_BEFORE_PAUSE:
                self._tell(f"{host} has failed {state.failures} times in a row, so its links are left for later.")
                return
            request = Request(link.url, meta={"trust": "public", "download_maxsize": _LARGEST_ANSWER})
            try:
                self._finish(host, link, await self._client.request(request, self._config.retries))
            except OnHold as hold:
                self._tell(f"{host} is left alone until {local_time(hold.until)}; run this again after that.")
                return
        self._served.remove(host)

    def _finish(self, host: str, link: Waiting, answer: Answer) -> None:
        target, problem = _read(answer)
        rest = politeness.rest_asked_in(answer).seconds
        is_put_off = politeness.is_retryable(answer) and rest > self._turns.patience
        with self._store.transaction():
            if not is_put_off:
                self._known.save(link.url, target, problem, answer.fetched_at)
            if rest > 0:  # for later runs
                self._store.notes.set(_rest_note(host), answer.fetched_at + rest)
        if is_put_off:  # the link stays in the queue, and the next request finds its host on hold
            return
        self._queue.finish(link.url)
        if target is None:
            problem = f"{host}: {problem}"
            is_room = problem in self._problems or len(self._problems) < 1000
            self._problems[problem if is_room else "any host: another cause"] += 1
        else:
            self._resolved += 1
            if step := self._shorteners.next_step(target, self._known, link.steps + 1):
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


def _read(answer: Answer) -> tuple[str | None, str | None]:
    """Where the link leads, or else why that is unknown."""
    if isinstance(answer, Failure):
        return None, answer.problem.detail
    if answer.status not in (200, *REDIRECT_STATUSES):
        return None, f"HTTP {answer.status}"
    target = (
        _refresh_target(answer.body, answer.url) if answer.status == 200 else normalize(answer.location, answer.url)
    )
    return (target, None) if target and target != answer.url else (None, "the answer leads to no other web page")


def _refresh_target(body: bytes, url: str) -> str | None:
    links = LinkList(Base(None, url))
    for node in LexborHTMLParser(decode(body[:_REFRESH_BYTES])).css("meta[http-equiv]"):
        links.add_tag("meta", node.attributes)
    return next((link.url for link in links.as_tuple()), None)
