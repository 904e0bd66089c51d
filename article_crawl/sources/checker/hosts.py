"""Keeps checks polite: a few requests to a host at once, and after those one for each delay."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from itertools import islice

from article_crawl.core.config import Config, HostLimits
from article_crawl.extraction.discovery import Robots

REMEMBERED_HOSTS = 500
LONGEST_WAIT = 60


class Refusal(Exception):
    """Why a URL gave no page, in words for its row."""


class Host:
    def __init__(self, limits: HostLimits) -> None:
        self._limits = limits
        self._connections = asyncio.Semaphore(limits.concurrency)
        self._line = asyncio.Lock()
        self._paid_until = 0.0  # when all requests so far would have had their delay
        self._rests_until = 0.0
        self.crawl_delay = 0.0
        self.users = 0
        self.robots_lock = asyncio.Lock()
        self.robots: dict[str, tuple[float, Robots | str]] = {}  # until when the rules, or why there are none, hold

    def rest(self, seconds: float) -> None:
        self._rests_until = max(self._rests_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._connections:
            async with self._line:
                while (wait := self._next_turn() - time.monotonic()) > 0:
                    if wait > max(LONGEST_WAIT, self._limits.delay):
                        raise Refusal(f"its host has asked to be left alone for another {wait:.0f} s")
                    await asyncio.sleep(wait)
                self._paid_until = max(self._paid_until, time.monotonic()) + max(self._limits.delay, self.crawl_delay)
            yield

    def _next_turn(self) -> float:
        # One more than the connections, for robots.txt. A site that names its own delay gets no burst.
        burst = 0 if self.crawl_delay else self._limits.concurrency * self._limits.delay
        return max(self._paid_until - burst, self._rests_until)


class Hosts:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._busy: dict[str, Host] = {}
        self._idle: dict[str, Host] = {}  # the latest last

    @contextmanager
    def using(self, name: str) -> Iterator[Host]:
        host = self._busy.get(name) or self._idle.pop(name, None) or Host(self._config.limits_of(name))
        self._busy[name] = host
        host.users += 1
        try:
            yield host
        finally:
            host.users -= 1
            if not host.users:
                self._idle[name] = self._busy.pop(name)
                for oldest in list(islice(self._idle, max(len(self._idle) - REMEMBERED_HOSTS, 0))):
                    del self._idle[oldest]
