"""Renders the pages that need it."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial

from scrapy.crawler import Crawler

from article_crawl.core.config import Config
from article_crawl.core.patterns import UrlPattern
from article_crawl.core.records import Outcome, Rendering
from article_crawl.download.browser import Browser, BrowserLost, NoBrowser, RenderFailure, Served, Tab
from article_crawl.download.errands import answer_of
from article_crawl.extraction.reading import Reading
from article_crawl.frontier.messages import Fetch, Trial
from article_crawl.frontier.scheduler import Postponed, scheduler_of
from article_crawl.pipelines import views
from article_crawl.pipelines.views import View

TIMER_SECONDS = 3  # how long a page that is still empty gets for timers that no request announces

Reader = Callable[[bytes], Awaitable[Reading]]  # of a rendered page


class Renderer:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler = crawler
        self._config = config
        self._browser = Browser.of(crawler)
        self._always = UrlPattern(config.render_always, "RENDER_ALWAYS") if config.render_always else None
        self._never = UrlPattern(config.render_never, "RENDER_NEVER") if config.render_never else None
        self._tabs = asyncio.Semaphore(config.render_concurrency)
        self._taking_all = asyncio.Lock()

    async def process(self, fetch: Fetch, read: Reader) -> Fetch:
        """`fetch` has the reading of the page as it was served."""
        plain, backend = fetch.reading, scheduler_of(self._crawler).backend
        assert plain is not None
        mode = self._mode_for(fetch.lease.url)
        if plain.document is None or not (mode == "always" or plain.is_shell or fetch.was_rendered):
            return fetch
        if mode == "never":
            is_whole = not fetch.was_rendered or views.is_whole_as_served(fetch)
            return fetch if is_whole else views.without_view(fetch, Outcome.UNRENDERED, "rendering is switched off")
        if mode == "auto" and fetch.was_rendered and views.is_whole_as_served(fetch):
            return fetch
        fetch, is_trial = replace(fetch, shell=plain.shell), mode == "auto" and not fetch.was_rendered
        if is_trial and not backend.rendering.is_worth_rendering(fetch):
            backend.ending.work.skipped_shells += 1
            return replace(fetch, rendering=Rendering.SKIPPED, trial=Trial())
        try:
            view = await self._render(fetch, read)
        except NoBrowser as absence:
            backend.rendering.absence = str(absence)
            return views.without_view(replace(fetch, rendering=Rendering.WANTED), Outcome.UNRENDERED, str(absence))
        except RenderFailure as failure:
            self._crawler.stats.inc_value("render/failed")
            return views.without_view(replace(fetch, rendering=Rendering.SKIPPED), Outcome.RENDER_FAILED, str(failure))
        self._crawler.stats.inc_value("render/pages")
        return views.chosen(fetch, view, is_forced=not is_trial, is_trial=is_trial)

    def _mode_for(self, url: str) -> str:
        if self._never and self._never.found_in(url):
            return "never"
        return "always" if self._always and self._always.found_in(url) else self._config.render

    async def _render(self, fetch: Fetch, read: Reader) -> View:
        if not self._browser.is_available:
            raise NoBrowser(self._browser.absence)
        scheduler = scheduler_of(self._crawler)
        answers: list[Fetch] = []
        scheduler.occupy_host(fetch.lease)
        try:
            try:
                async with self._tabs:
                    return await self._view(fetch, read, answers)
            except BrowserLost:
                # Alone, so that a page that brings the browser down cannot take another with it twice.
                async with self._all_tabs():
                    return await self._view(fetch, read, answers)
        finally:
            scheduler.downloaded(answers[-1] if answers else Fetch(fetch.lease, scheduler.backend.now(), 200))

    @asynccontextmanager
    async def _all_tabs(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as taken:
            async with self._taking_all:
                for _ in range(self._config.render_concurrency):
                    await taken.enter_async_context(self._tabs)
            yield

    async def _view(self, fetch: Fetch, read: Reader, answers: list[Fetch]) -> View:
        if not self._crawler.crawling:
            raise Postponed
        async with self._browser.open(Served(fetch.lease.url, fetch.headers, fetch.body), fetch.onward_trust) as tab:
            tab.deadline = tab.opened_at + self._config.render_timeout
            until = tab.opened_at + self._config.render_timeout * 2 / 3
            timers_until = None
            while True:
                await tab.settle(until)
                timers_until = timers_until or time.monotonic() + TIMER_SECONDS
                state = await tab.state()
                html = await tab.html(self._config.largest_response)
                view = View(html, await read(html), None, ())
                if views.is_built(fetch, view) or tab.leaves_for:
                    break
                await tab.scroll_to_end()  # some pages load their story when it comes into sight
                if not await tab.changes(state, partial(_may_yet_build, tab, timers_until, until)):
                    break
            answers.append(answer_of(fetch.lease, tab, scheduler_of(self._crawler).backend.now()))
            return replace(view, leaves_for=tab.leaves_for, failures=tuple(tab.relay.failures))


def _may_yet_build(tab: Tab, timers_until: float, until: float) -> bool:
    now = time.monotonic()
    return now < until and (now < timers_until or tab.is_loading) and not tab.leaves_for
