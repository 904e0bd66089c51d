"""Gives a client to commands that download outside any crawl."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import Answer, Failure
from article_crawl.core.urls import split_url
from article_crawl.download.client import Client, OnHold, follow_redirects
from article_crawl.download.cookie_file import read_cookies
from article_crawl.download.gate import HostGate, NotYet, Turn
from article_crawl.download.scrapy_settings import hand_to_frontier
from article_crawl.store import scratch_store

INTERACTIVE_PATIENCE = 60


class DirectTurns:
    """A TurnSource with a host gate of its own, which counts apart from any running crawl."""

    def __init__(self, config: Config, *, is_interactive: bool) -> None:
        self.store = scratch_store()
        self._gate = HostGate(self.store, config, is_interactive=is_interactive)
        delays = [limits.delay for limits in (config.host_limits, *config.slots.values())]
        self.patience = max(INTERACTIVE_PATIENCE if is_interactive else config.longest_wait, *delays)

    def now(self) -> float:
        return time.time()

    def take_turn(self, request: Request) -> Turn | NotYet:
        with self.store.transaction():
            host, now = self.store.hosts.ensure(split_url(request.url)[1]), self.now()
            return self._gate.wait_for(host, now) or self._gate.new_turn(host.id, now)

    def end_turn(self, turn: Turn, answer: Answer) -> None:
        with self.store.transaction():
            self._gate.close(turn, answer)

    def note_room(self) -> None:
        """No queue waits for it."""


def download_all(settings: Settings, config: Config, urls: Sequence[str]) -> dict[str, Answer]:
    """For URLs that the user has typed, which are fetched as a browser would: without asking robots.txt."""
    answers: dict[str, Answer] = {}

    async def work(crawler: Crawler) -> None:
        client = Client(crawler, config, DirectTurns(config, is_interactive=True))

        async def fetch(url: str) -> None:
            try:
                answers[url] = await follow_redirects(Request(url, meta={"trust": "typed"}), client.request)
            except OnHold as hold:
                answers[url] = Failure(url, time.time(), Problem(Outcome.HTTP_ERROR, str(hold)))

        await asyncio.gather(*map(fetch, set(urls)))

    run_with_crawler(settings, work)
    return answers


def run_with_crawler(settings: Settings, work: Callable[[Crawler], Awaitable[None]]) -> None:
    """Runs the reactor, so once in a process. Raises what `work` raises, or KeyboardInterrupt if it was stopped."""
    failure: BaseException | None = KeyboardInterrupt()
    hand_to_frontier(settings := settings.copy())
    if cookies_file := Config.from_settings(settings).cookies_file:
        read_cookies(cookies_file)  # Scrapy would only log what is wrong with it

    class DirectSpider(Spider):
        name = "direct"
        custom_settings = {  # noqa: RUF012
            "SCHEDULER": "scrapy.core.scheduler.Scheduler",
            "ITEM_PIPELINES": {},
            "ITEM_PIPELINES_BASE": {},
            "EXTENSIONS": {},
            "EXTENSIONS_BASE": {},
        }

        async def start(self) -> AsyncIterator[Any]:
            nonlocal failure
            try:
                await work(self.crawler)
                failure = None
            except Exception as error:  # Scrapy would only log it
                failure = error
            yield None

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    process = AsyncCrawlerProcess(settings)
    process.crawl(DirectSpider)
    try:
        process.start()
    finally:
        for number, handler in handlers.items():  # Scrapy's own would outlive it, and swallow Ctrl-C
            signal.signal(number, handler)
    if failure:
        raise failure
