"""robots.txt, per RFC 9309. The file is a row in the queue like any other, so its fetch is polite and retried."""

from dataclasses import dataclass
from functools import lru_cache

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem, Role, Route
from article_crawl.core.similarity import fingerprint
from article_crawl.core.urls import join_url
from article_crawl.download import politeness
from article_crawl.extraction.discovery import Robots
from article_crawl.frontier.admission import Admission, Source
from article_crawl.frontier.policy import priority
from article_crawl.frontier.territory import Territory
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.hosts import Host
from article_crawl.store.pages import Page

MOST_REDIRECTS = 5
POLL_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class NotYet:
    """The rules are not known. With a `problem`, the file could not be had, which means keep out."""

    until: float | None  # None: until something else changes
    hold: str | None = None
    problem: Problem | None = None


class RobotsGate:
    def __init__(self, store: Store, config: Config, territory: Territory, admission: Admission, now: float) -> None:
        self._store = store
        self._config = config
        self._territory = territory
        self._admission = admission
        self._run_started = now
        self._adopted = lru_cache(maxsize=256)(self._adopt)
        store.database.after_rollback.append(self._adopted.cache_clear)

    def rules(self, host: Host, is_secure: bool, site: int, now: float) -> Robots | NotYet:
        url = join_url(is_secure, host.name, "/robots.txt")
        file = self._store.pages.at(url, Role.ROBOTS) or self._admission.add_special(
            url, Role.ROBOTS, site, Route.CONVENTION, now, source=None
        )
        for _ in range(MOST_REDIRECTS + 1):
            last = self._store.fetches.get(file.id)
            if file.is_pending or self._is_stale(file, last, now):
                return self._await(file, last, host, site, now)
            if file.outcome.is_failure:
                problem = Problem(file.outcome, f"robots.txt cannot be read ({last.detail})")
                return NotYet((last.fetched_at or now) + self._config.host_pause, problem.detail, problem)
            if file.outcome is not Outcome.REDIRECT or last.target is None:
                break
            file = self._store.pages.get(last.target)
        return self._adopted(host.id, url, file.id, last.fetched_at or now)

    def _is_stale(self, file: Page, last: LastFetch, now: float) -> bool:
        fetched_at = last.fetched_at or 0
        if file.outcome.is_failure:
            return fetched_at < self._run_started or fetched_at + self._config.host_pause <= now
        return fetched_at + politeness.ROBOTS_LIFETIME <= now

    def _await(self, file: Page, last: LastFetch, asker: Host, site: int, now: float) -> NotYet:
        # The asker's site is surely part of this run; the one that first needed the file may not be.
        self._admission.enqueue(file, priority.ROBOTS, now, site=site)
        if file.host == asker.id and not file.is_pending:
            return NotYet(now)
        host = self._store.hosts.get(file.host)
        hold = (
            f"its robots.txt is on {host.name}, which is paused" if host.rest_until > now and host.rest_reason else None
        )
        return NotYet(max(now + POLL_SECONDS, last.retry_at or 0, host.rest_until), hold)

    def _adopt(self, host_id: int, url: str, file_id: int, fetched_at: float) -> Robots:
        """Parses a fetch of the file, and acts on what it says beyond single URLs."""
        file, host = self._store.pages.get(file_id), self._store.hosts.get(host_id)
        body = self._store.fetches.robots_body(file_id) if file.outcome is Outcome.LISTING else b""
        rules = Robots(body, url, self._config.user_agent)
        content = fingerprint(body.decode(errors="replace"), self._config.user_agent)
        self._store.hosts.update(host_id, crawl_delay=rules.crawl_delay or 0, robots_hash=content)
        if host.robots_hash not in (None, content):
            for page in self._store.pages.of_host(host_id, [Outcome.DISALLOWED]):
                self._admission.reconsider(page, fetched_at)
        if (site := self._territory.place(host.name)[1]) and not site.scope.is_picked_only:
            source = Source(file, Route.ROBOTS, 0)
            for sitemap in rules.sitemaps:
                self._admission.add_special(sitemap, Role.SITEMAP, site.id, Route.ROBOTS, fetched_at, source=source)
        return rules
