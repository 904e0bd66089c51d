"""Polite requests that a spider makes for itself, such as for a search page. They share each host's turns."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy import Request
from scrapy.crawler import Crawler

from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import MOST_REDIRECTS, REDIRECT_STATUSES, TOO_MANY_REDIRECTS
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import normalize, site_name, split_url
from article_crawl.download import politeness
from article_crawl.download.browser import Browser, Served, Tab
from article_crawl.download.failures import problem_of
from article_crawl.frontier.messages import Fetch, Lease, Trust
from article_crawl.frontier.responses import flat_headers, http_error, location_in
from article_crawl.frontier.robots import POLL_SECONDS, NotYet
from article_crawl.frontier.scheduler import scheduler_of


class OnHold(Exception):
    """The host may not be asked for longer than a run waits."""


class Errands:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._now = scheduler_of(crawler).backend.now
        self._browser = Browser.of(crawler)

    async def fetch(self, url: str) -> tuple[Served, Trust] | Problem:
        """The page, and the trust for what it leads to. Redirects may not leave the publisher."""
        origin, site = url, site_name(split_url(url)[1])
        for _ in range(MOST_REDIRECTS + 1):
            fetch = await self._fetch_with_retries(url, origin)
            if isinstance(fetch, Problem):
                return fetch
            if fetch.is_success:
                return Served(url, fetch.headers, fetch.body), fetch.onward_trust
            location = location_in(fetch.headers)
            if fetch.status not in REDIRECT_STATUSES or not location:
                return fetch.problem or Problem(Outcome.HTTP_ERROR, http_error(fetch.status or 0))
            target = normalize(location, url)
            if target is None or not is_same_publisher(site, split_url(target)[1]):
                return Problem(Outcome.OFF_SITE, f"it redirects to another site, {(target or location)[:200]}")
            url = target
        return Problem(Outcome.HTTP_ERROR, TOO_MANY_REDIRECTS)

    @asynccontextmanager
    async def turn(self, url: str, tab: Tab) -> AsyncIterator[None]:
        """For one step in a page that `fetch` gave."""
        url = normalize(url) or url
        lease = await self._take_turn(url, url)
        if isinstance(lease, Problem):
            raise OnHold(lease.detail)
        tab.relay.begin_step()
        try:
            yield
        finally:
            scheduler_of(self._crawler).downloaded(answer_of(lease, tab, self._now()))

    async def _fetch_with_retries(self, url: str, origin: str) -> Fetch | Problem:
        scheduler = scheduler_of(self._crawler)
        config, attempts = scheduler.backend.config, 0
        while True:
            lease = await self._take_turn(url, origin)
            if isinstance(lease, Problem):
                return lease
            fetch = Fetch(lease, self._now())
            try:
                fetch = await self._download(lease)
            finally:
                scheduler.downloaded(fetch)
            is_lost = fetch.problem is not None and fetch.problem.outcome is Outcome.NETWORK_ERROR
            attempts += 1
            if attempts > config.retries or not (is_lost or politeness.is_temporary(fetch.status or 0)):
                return fetch
            await asyncio.sleep(politeness.retry_wait(attempts, config))

    async def _download(self, lease: Lease) -> Fetch:
        request = Request(lease.url, meta={"trust": lease.trust})
        try:
            response = await self._browser.network.downloads.download(request)
        except Exception as error:
            return Fetch(lease, self._now(), problem=problem_of(error, request))
        is_private = request.meta.get("address_is_private")
        headers = flat_headers(response.headers)
        return Fetch(lease, self._now(), response.status, headers, response.body, address_is_private=is_private)

    async def _take_turn(self, url: str, origin: str) -> Lease | Problem:
        scheduler = scheduler_of(self._crawler)
        while isinstance(verdict := scheduler.take_turn(url, origin), NotYet):
            wait = (verdict.until or 0) - self._now()
            if wait > scheduler.backend.patience:
                raise OnHold(f"{split_url(url)[1]} is on hold: {verdict.hold}")
            await asyncio.sleep(max(wait, 0) if verdict.until else POLL_SECONDS)
        return verdict


def answer_of(lease: Lease, tab: Tab, now: float) -> Fetch:
    """What the host's pacing should learn from the requests of a page."""
    refused = tab.refused
    if refused is None or refused.status == 403:  # sites answer that to any reader who is not signed in
        return Fetch(lease, now, 200)
    return Fetch(lease, now, refused.status, flat_headers(refused.headers))
