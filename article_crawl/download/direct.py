"""Downloads single URLs that a user typed, with the crawler's guards and limits but outside any crawl."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.settings import Settings

from article_crawl.download.failures import problem_of
from article_crawl.policy.traps import MOST_REDIRECTS
from article_crawl.records import REDIRECT_STATUSES, Outcome, Problem
from article_crawl.urls import normalize


async def download(engine: ExecutionEngine, url: str) -> Response | Problem:
    """Follows redirects, which from a public address may not lead to a private one."""
    trust = "typed"
    for _ in range(MOST_REDIRECTS + 1):
        request = Request(url, meta={"trust": trust})
        try:
            response = await engine.download_async(request)
        except Exception as error:
            return problem_of(error, request)
        location = response.headers.get(b"Location")
        if response.status not in REDIRECT_STATUSES or not location:
            return response
        if not (target := normalize(location.decode(errors="replace"), url)):
            return Problem(Outcome.HTTP_ERROR, "a redirect to something that is no http(s) URL")
        url = target
        if trust != "public":
            trust = "private" if request.meta.get("address_is_private") else "public"
    return Problem(Outcome.HTTP_ERROR, f"more than {MOST_REDIRECTS} redirects in a row")


def download_all(settings: Settings, urls: Sequence[str]) -> dict[str, Response | Problem]:
    """Runs the reactor, so once in a process."""
    results: dict[str, Response | Problem] = {}

    class DirectSpider(Spider):
        name = "direct"
        custom_settings = {  # noqa: RUF012
            "SCHEDULER": "scrapy.core.scheduler.Scheduler",
            "ITEM_PIPELINES": {},
            "EXTENSIONS": {},
        }

        async def start(self) -> AsyncIterator[Any]:
            room = asyncio.Semaphore(settings.getint("CONCURRENT_REQUESTS"))  # the engine's own limit does not apply

            async def fetch(url: str) -> None:
                async with room:
                    results[url] = await download(self.crawler.engine, url)

            await asyncio.gather(*map(fetch, set(urls)))
            yield None

    process = AsyncCrawlerProcess(settings)
    process.crawl(DirectSpider)
    process.start()
    return results
