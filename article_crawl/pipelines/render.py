"""Renders the pages that need it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from scrapy.crawler import Crawler

from article_crawl.core.config import Config
from article_crawl.core.patterns import UrlPattern
from article_crawl.core.records import Outcome, Problem, Rendering
from article_crawl.core.responses import Response, onward_trust
from article_crawl.download.browser import NoBrowser, RenderFailure, Tab
from article_crawl.download.client import OpenTurn
from article_crawl.extraction.reading import PageReading, Unreadable
from article_crawl.extraction.walls.notices import BOT_CHECK
from article_crawl.frontier.messages import Trial
from article_crawl.frontier.scheduler import scheduler_of
from article_crawl.pipelines import views
from article_crawl.pipelines.base import Postponed
from article_crawl.pipelines.items import View
from article_crawl.pipelines.tabs import Tabs
from article_crawl.pipelines.views import Built, Served

TIMER_SECONDS = 3  # how long a page that is still empty gets for timers that no request announces
ReadBuilt = Callable[[bytes], Awaitable[PageReading | Unreadable]]


class Renderer:
    def __init__(self, crawler: Crawler, config: Config, tabs: Tabs) -> None:
        self._crawler = crawler
        self._config = config
        self._always = UrlPattern(config.render_always, "RENDER_ALWAYS") if config.render_always else None
        self._never = UrlPattern(config.render_never, "RENDER_NEVER") if config.render_never else None
        self._tabs = tabs

    async def view_of(self, served: Served, read: ReadBuilt) -> View:
        plain, lease, backend = served.reading, served.lease, scheduler_of(self._crawler).backend
        mode = self._mode_for(lease.url)
        if plain.notice == BOT_CHECK:  # a browser would run the check, and so get round it
            return View(plain)
        if mode != "always" and (served.is_whole or not (plain.is_shell or served.was_rendered)):
            return View(plain)
        if mode == "never":
            problem = Problem(Outcome.UNRENDERED, "rendering is switched off")
            return views.as_served(served, problem) if served.was_rendered else View(plain)
        is_trial = mode == "auto" and not served.was_rendered
        if is_trial and not backend.rendering.is_worth_rendering(lease.site, lease.url, plain.shell):
            backend.outcomes.stats.skipped_shells += 1
            return View(plain, Rendering.SKIPPED, trial=Trial(plain.shell))
        try:
            built = await self._render(served, read)
        except NoBrowser as absence:
            backend.rendering.absence = str(absence)
            return views.as_served(served, Problem(Outcome.UNRENDERED, str(absence)), Rendering.WANTED)
        except RenderFailure as failure:
            self._crawler.stats.inc_value("render/failed")
            return views.as_served(served, Problem(Outcome.RENDER_FAILED, str(failure)), Rendering.SKIPPED)
        self._crawler.stats.inc_value("render/pages")
        return views.chosen(served, built, is_trial=is_trial)

    def _mode_for(self, url: str) -> str:
        if self._never and self._never.found_in(url):
            return "never"
        return "always" if self._always and self._always.found_in(url) else self._config.render

    async def _render(self, served: Served, read: ReadBuilt) -> Built:
        client, held = scheduler_of(self._crawler).client, OpenTurn()
        if not client.browser.is_available:
            raise NoBrowser(client.browser.absence)
        if (turn := client.hold_host(served.lease)) is None:
            raise Postponed
        try:
            return await self._tabs.run(partial(self._build, served, read, held))
        finally:
            client.end_turn(turn, held.answer or Response(served.lease.url, client.now(), 200))

    async def _build(self, served: Served, read: ReadBuilt, held: OpenTurn) -> Built:
        if not self._crawler.crawling:
            raise Postponed
        client = scheduler_of(self._crawler).client
        async with client.browser.open(served.response, onward_trust(served.lease.trust, served.response)) as tab:
            tab.deadline = tab.opened_at + self._config.render_timeout
            until = tab.opened_at + self._config.render_timeout * 2 / 3
            timers_until = None
            while True:
                await tab.settle(until)
                timers_until = timers_until or time.monotonic() + TIMER_SECONDS
                state = await tab.state()
                html = await tab.html(self._config.largest_response)
                built = Built(html, await read(html), None, ())
                if views.is_complete(served, built) or tab.leaves_for:
                    break
                await tab.scroll_to_end()  # some pages load their story when it comes into sight
                if not await tab.changes(state, partial(_may_yet_build, tab, timers_until, until)):
                    break
            held.answer = tab.answer(served.lease.url, client.now())
            return replace(built, leaves_for=tab.leaves_for, failures=tuple(tab.relay.failures))


def _may_yet_build(tab: Tab, timers_until: float, until: float) -> bool:
    now = time.monotonic()
    return now < until and (now < timers_until or tab.is_loading) and not tab.leaves_for
