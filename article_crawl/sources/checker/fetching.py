"""Gets one typed URL through Scrapy's downloader, with its robots.txt and redirects."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome
from article_crawl.core.responses import MOST_REDIRECTS, REDIRECT_STATUSES, TOO_MANY_REDIRECTS
from article_crawl.core.urls import join_url, normalize, split_url
from article_crawl.download import politeness
from article_crawl.download.failures import problem_of
from article_crawl.download.side import download_now
from article_crawl.extraction.discovery import Robots
from article_crawl.frontier.backend import PAGES_PER_WORKER
from article_crawl.frontier.contents import ROBOTS_BYTES
from article_crawl.frontier.messages import onward_trust
from article_crawl.frontier.responses import flat_headers, header_of, http_error, location_in
from article_crawl.sources.checker.hosts import Host, Hosts, Refusal
from article_crawl.sources.checker.rows import Row

ROBOTS_SECONDS = 3600
ROBOTS_FAILURE_SECONDS = 5
FIRST_TRUST = "private"  # a person may check their own network, but never a cloud's metadata service


class Fetching:
    def __init__(self, engine: ExecutionEngine, config: Config, on_download: Callable[[], None]) -> None:
        self._engine = engine
        self._config = config
        self._on_download = on_download
        self._hosts = Hosts(config)
        self._downloaders = asyncio.Semaphore(config.concurrency)
        self.most_in_hand = config.concurrency + PAGES_PER_WORKER * config.workers

    @asynccontextmanager
    async def page(self, url: str, row: Row, in_hand: asyncio.Semaphore) -> AsyncIterator[Response]:
        """`in_hand` is held from the download to the end of the block, which bounds the bodies in memory."""
        trust = FIRST_TRUST
        for _ in range(MOST_REDIRECTS + 1):
            async with AsyncExitStack() as held:
                with self._hosts.using(split_url(url)[1]) as host:
                    await self._check_robots(host, url, trust, in_hand)
                    async with host.turn():
                        await held.enter_async_context(in_hand)
                        request = Request(url, meta={"trust": trust})
                        response = await self._download(host, request, row)
                row.status, row.final_url = response.status, url
                if (target := _target(response)) is None:
                    yield response
                    return
            url, trust = target, _onward_trust(request)
        raise Refusal(TOO_MANY_REDIRECTS)

    async def _download(self, host: Host, request: Request, row: Row | None) -> Response:
        async with self._downloaders:
            began = time.perf_counter()
            try:
                response = await download_now(self._engine, request)
            except Exception as error:
                raise Refusal(problem_of(error, request).detail) from None
            finally:
                if row:
                    row.download_seconds = round((row.download_seconds or 0) + time.perf_counter() - began, 4)
        if row:
            self._on_download()
        if response.status >= 300:
            retry_after, date = (header_of(response, name) for name in (b"retry-after", b"date"))
            host.rest(politeness.requested_rest(retry_after, date, time.time()).seconds)
        return response

    async def _check_robots(self, host: Host, url: str, trust: str, in_hand: asyncio.Semaphore) -> None:
        is_secure, name, _ = split_url(url)
        address = join_url(is_secure, name, "/robots.txt")
        key = f"{trust} {address}"
        async with host.robots_lock:
            until, rules = host.robots.get(key, (0, ""))
            if until < time.monotonic():
                try:
                    async with host.turn(), in_hand:
                        rules, lifetime = await self._read_robots(host, address, trust), ROBOTS_SECONDS
                    host.crawl_delay = rules.crawl_delay or 0
                except Refusal as refusal:
                    rules, lifetime = str(refusal), ROBOTS_FAILURE_SECONDS
                host.robots[key] = (time.monotonic() + lifetime, rules)
        if isinstance(rules, str):
            raise Refusal(rules)
        if not rules.allows(url):
            raise Refusal(Outcome.DISALLOWED.meaning)

    async def _read_robots(self, host: Host, address: str, trust: str) -> Robots:
        url, body = address, b""
        for _ in range(MOST_REDIRECTS + 1):
            request = Request(url, meta={"trust": trust, "is_listing": True})
            response = await self._download(host, request, None)
            if politeness.is_temporary(response.status):
                raise Refusal(f"robots.txt cannot be read ({http_error(response.status)})")
            if (target := _target(response)) is None:
                body = response.body[:ROBOTS_BYTES] if 200 <= response.status < 300 else b""
                break
            url, trust = target, _onward_trust(request)
        return Robots(body, address, self._config.user_agent)


def _target(response: Response) -> str | None:
    location = location_in(flat_headers(response.headers))
    if response.status not in REDIRECT_STATUSES or not location:
        return None
    if (target := normalize(location, response.url)) is None:
        raise Refusal("a redirect to something that is no http(s) URL")
    return target


def _onward_trust(request: Request) -> str:
    return onward_trust(request.meta["trust"], request.meta.get("address_is_private"))
