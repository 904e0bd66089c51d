"""Renders the pages that need it, and decides whether the browser's view is the one to keep."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from scrapy.crawler import Crawler

from article_crawl.config import Config
from article_crawl.download.browser import Browser, BrowserLost, NoBrowser, RenderFailure, Served, Tab
from article_crawl.download.browser.tab import POLL_SECONDS
from article_crawl.download.errands import answer_of
from article_crawl.frontier.messages import Fetch, Trial, http_error
from article_crawl.frontier.scheduler import Postponed, scheduler_of
from article_crawl.policy.patterns import UrlPattern
from article_crawl.policy.scope import is_same_publisher
from article_crawl.reading import Reading
from article_crawl.records import Outcome, Problem, Rendering
from article_crawl.urls import normalize, site_name, split_url

TIMER_SECONDS = 3  # how long a page that is still empty gets for timers that no request announces
MORE_TEXT = 100
SHORTEST_STORY = 120

Reader = Callable[[bytes], Awaitable[Reading]]  # of a rendered page


@dataclass(frozen=True, slots=True)
class _View:
    html: bytes
    reading: Reading
    leaves_for: str | None
    trouble: str | None  # with a request to the page's own site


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
        plain, lease = fetch.reading, fetch.lease
        assert plain is not None
        mode = self._mode_for(lease.url)
        if plain.document is None or (mode != "always" and not plain.is_shell):
            return fetch
        was_rendered = bool(lease.previous and lease.previous.is_rendered)
        if mode == "never":
            return _withheld(fetch, Outcome.UNRENDERED, "rendering is switched off") if was_rendered else fetch
        fetch, is_trial = replace(fetch, shell=plain.shell), mode == "auto" and not was_rendered
        if is_trial and not scheduler_of(self._crawler).backend.rendering.is_worth_rendering(fetch):
            return replace(fetch, rendering=Rendering.SKIPPED, trial=Trial())
        try:
            view = await self._render(fetch, read)
        except NoBrowser as absence:
            scheduler_of(self._crawler).backend.rendering.absence = str(absence)
            fetch = replace(fetch, rendering=Rendering.WANTED)
            return fetch if _can_stand(fetch) else _withheld(fetch, Outcome.UNRENDERED, str(absence))
        except RenderFailure as failure:
            self._crawler.stats.inc_value("render/failed")
            fetch = replace(fetch, rendering=Rendering.SKIPPED)
            return fetch if _can_stand(fetch) else _withheld(fetch, Outcome.RENDER_FAILED, str(failure))
        self._crawler.stats.inc_value("render/pages")
        return _chosen(fetch, view, is_forced=mode == "always", is_trial=is_trial)

    def _mode_for(self, url: str) -> str:
        if self._never and self._never.found_in(url):
            return "never"
        return "always" if self._always and self._always.found_in(url) else self._config.render

    async def _render(self, fetch: Fetch, read: Reader) -> _View:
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
            scheduler.downloaded(answers[-1] if answers else Fetch(fetch.lease, time.time(), 200))

    @asynccontextmanager
    async def _all_tabs(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as taken:
            async with self._taking_all:
                for _ in range(self._config.render_concurrency):
                    await taken.enter_async_context(self._tabs)
            yield

    async def _view(self, fetch: Fetch, read: Reader, answers: list[Fetch]) -> _View:
        if not self._crawler.crawling:
            raise Postponed
        assert fetch.reading is not None
        async with self._browser.open(Served(fetch.lease.url, fetch.headers, fetch.body), fetch.onward_trust) as tab:
            tab.deadline = tab.opened_at + self._config.render_timeout
            until = tab.opened_at + self._config.render_timeout * 2 / 3
            timers_until = None
            while True:
                await tab.settle(until)
                timers_until = timers_until or time.monotonic() + TIMER_SECONDS
                state = await tab.state()
                html = await tab.html(self._config.largest_response)
                reading = await read(html)
                is_built = not fetch.reading.is_shell or (not reading.is_shell and _trial(fetch, reading) != Trial())
                if is_built or tab.leaves_for or not await _changes(tab, state, timers_until, until):
                    break
            answers.append(answer_of(fetch.lease, tab))
            return _View(html, reading, tab.leaves_for, _trouble(tab))


async def _changes(tab: Tab, state: object, timers_until: float, until: float) -> bool:
    while (now := time.monotonic()) < until and (now < timers_until or tab.is_loading) and not tab.leaves_for:
        await asyncio.sleep(POLL_SECONDS)
        if await tab.state() != state:
            return True
    return False


def _trouble(tab: Tab) -> str | None:
    if tab.refused is not None and tab.refused.status != 403:
        return f"its request for {tab.refused.url[:100]} got {http_error(tab.refused.status)}"
    return f"its request for {tab.relay.lost_request[:100]} failed" if tab.relay.lost_request else None


def _trial(fetch: Fetch, rendered: Reading) -> Trial:
    plain = fetch.reading
    assert plain is not None and plain.document is not None
    before, after = plain.document, rendered.document
    if after is None:
        return Trial()
    adds_text = after.is_article and (not before.is_article or len(after.text) >= len(before.text) + MORE_TEXT)
    site, known = site_name(split_url(fetch.lease.url)[1]), {link.url for link in plain.links}
    added = (link.url for link in rendered.links if link.url not in known)
    return Trial(adds_text, tuple(url for url in added if is_same_publisher(site, split_url(url)[1])))


def _chosen(fetch: Fetch, view: _View, *, is_forced: bool, is_trial: bool) -> Fetch:
    plain = fetch.reading
    assert plain is not None
    trial = _trial(fetch, view.reading)
    was_rendered = bool(fetch.lease.previous and fetch.lease.previous.is_rendered)
    if plain.is_shell and not trial.adds_text:
        target = normalize(view.leaves_for) if view.leaves_for else None
        if target and target != fetch.lease.url:
            return replace(fetch, script_target=target)
        if view.trouble and (view.reading.is_shell or trial == Trial()):
            return replace(fetch, problem=Problem(Outcome.RENDER_FAILED, view.trouble))
        if was_rendered and (trial == Trial() or (fetch.lease.previous and fetch.lease.previous.article)):
            return _withheld(fetch, Outcome.RENDER_FAILED, "its scripts built nothing this time")
    fetch = replace(fetch, trial=trial if is_trial else None)
    if view.reading.document is None or not (is_forced or trial != Trial()):
        return fetch
    # Scripts may remove what the server sent, such as a menu for readers without them.
    links = {link.url: link for link in (*plain.links, *view.reading.links)}
    reading = replace(view.reading, links=tuple(links.values()))
    return replace(fetch, reading=reading, rendered=view.html, rendering=Rendering.RENDERED)


def _can_stand(fetch: Fetch) -> bool:
    """Whether the page as it was served is worth storing in place of the rendered one."""
    assert fetch.reading is not None and fetch.reading.document is not None
    if fetch.lease.previous and fetch.lease.previous.is_rendered:
        return False
    document = fetch.reading.document
    return not fetch.reading.is_shell or (document.is_article and len(document.text) >= SHORTEST_STORY)


def _withheld(fetch: Fetch, outcome: Outcome, cause: str) -> Fetch:
    assert fetch.reading is not None
    return replace(
        fetch, reading=Reading(None, fetch.reading.links, fetch.reading.feeds, problem=Problem(outcome, cause))
    )
