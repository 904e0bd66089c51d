"""Shares the browser's tabs among the pages of a crawl."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from article_crawl.download.browser import BrowserLost

T = TypeVar("T")


class Tabs:
    def __init__(self, count: int) -> None:
        self._count = count
        self._free = asyncio.Semaphore(count)
        self._taking_all = asyncio.Lock()

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """`work` opens one tab. It runs once more if the browser is lost."""
        try:
            async with self._free:
                return await work()
        except BrowserLost:
            # Alone, so that a page that brings the browser down cannot take another with it twice.
            async with self._all():
                return await work()

    @asynccontextmanager
    async def _all(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as taken:
            async with self._taking_all:
                for _ in range(self._count):
                    await taken.enter_async_context(self._free)
            yield
