"""The crawl's client and browser, for the pages whose lists are walked."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy import Request

from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import Failure, Response, Trust, http_error
from article_crawl.core.urls import normalize
from article_crawl.download.browser import Tab
from article_crawl.download.client import Refused
from article_crawl.frontier.scheduler import FrontierScheduler


class ListSession:
    def __init__(self, scheduler: FrontierScheduler) -> None:
        self._client = scheduler.client
        self.config = scheduler.backend.config
        self.browser = scheduler.client.browser

    async def fetch(self, url: str) -> tuple[Response, Trust] | Problem:
        """A list's page, and the trust for what it leads to. Redirects may not leave the publisher."""
        try:
            answer, trust = await self._client.fetch_within_site(url, origin=url)
        except Refused as refusal:
            return refusal.problem
        if isinstance(answer, Failure):
            return answer.problem
        return (answer, trust) if answer.is_success else Problem(Outcome.HTTP_ERROR, http_error(answer.status))

    @asynccontextmanager
    async def turn(self, url: str, tab: Tab) -> AsyncIterator[None]:
        """For one click or scroll in a page that `fetch` gave."""
        async with self._client.turn(Request(normalize(url) or url)) as held:
            tab.relay.begin_step()
            try:
                yield
            finally:
                held.answer = tab.answer(url, self._client.now())
