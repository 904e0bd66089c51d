"""Downloads single URLs with the crawler's guards and limits but outside any crawl."""

import asyncio
import signal
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.settings import Settings

from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import MOST_REDIRECTS, REDIRECT_STATUSES, TOO_MANY_REDIRECTS
from article_crawl.core.urls import normalize
from article_crawl.download.failures import problem_of
from article_crawl.frontier.messages import Trust, onward_trust
from article_crawl.frontier.responses import flat_headers, location_in


async def download(engine: ExecutionEngine, url: str) -> Response | Problem:
    """For a URL that a user typed. Follows redirects, which from a public address may not lead to a private one."""
    trust: Trust = "typed"
    for _ in range(MOST_REDIRECTS + 1):
        request = Request(url, meta={"trust": trust})
        try:
            response = await engine.download_async(request)
        except Exception as error:
            return problem_of(error, request)
        location = location_in(flat_headers(response.headers))
        if response.status not in REDIRECT_STATUSES or not location:
            return response
        if not (target := normalize(location, url)):
            return Problem(Outcome.HTTP_ERROR, "a redirect to something that is no http(s) URL")
        url, trust = target, onward_trust(trust, request.meta.get("address_is_private"))
    return Problem(Outcome.HTTP_ERROR, TOO_MANY_REDIRECTS)


def download_all(settings: Settings, urls: Sequence[str]) -> dict[str, Response | Problem]:
    results: dict[str, Response | Problem] = {}

    async def work(engine: ExecutionEngine) -> None:
        room = asyncio.Semaphore(settings.getint("CONCURRENT_REQUESTS"))  # the engine's own limit does not apply

        async def fetch(url: str) -> None:
            async with room:
                results[url] = await download(engine, url)

        await asyncio.gather(*map(fetch, set(urls)))

    run_with_engine(settings, work)
    return results


def run_with_engine(settings: Settings, work: Callable[[ExecutionEngine], Awaitable[None]]) -> None:
    """Runs the reactor, so once in a process. Raises what `work` raises, or KeyboardInterrupt if it was stopped."""
    failure: BaseException | None = KeyboardInterrupt()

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
                await work(self.crawler.engine)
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
