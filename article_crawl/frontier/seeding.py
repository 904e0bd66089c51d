"""Brings sites into a run: their seeds, their scope, and what a finished crawl reads again."""

from article_crawl.core.records import Outcome, Role, Route
from article_crawl.core.scope import Scope, is_same_publisher
from article_crawl.core.urls import join_url, site_name, split_url
from article_crawl.extraction.site_apis.steps import Endpoint
from article_crawl.frontier.admission import Admission, Source, start_rank
from article_crawl.frontier.api_trust import ApiTrust, fresh
from article_crawl.frontier.retries import Retries
from article_crawl.store import Store
from article_crawl.store.pages import Page
from article_crawl.store.sites import Site

_OUT_OF_SCOPE = (Outcome.OFF_SITE, Outcome.EXCLUDED, Outcome.TOO_DEEP, Outcome.OUT_OF_WINDOW)


class Seeding:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def add(self, seeds: dict[str, Scope], now: float) -> None:
        for url, scope in seeds.items():
            is_secure, host_name, _ = split_url(url)
            site = self._join(site_name(host_name), scope, now)
            self._store.sites.claim_host(host_name, site, is_typed=True)
            page = self._plant(url, site, None, now)
            if not page.outcome.has_document and page.outcome is not Outcome.REDIRECT:
                self._store.pages.update(page.id, is_secure=is_secure)  # the user may be correcting the scheme
            elif is_secure and not page.is_secure:  # the site may have given up http
                self._store.hosts.update(page.host, is_secure=True)
        Retries(self._store, self._admission).queue_all(now)
        self._store.queue.wake_run(now)

    def add_all_sites(self, now: float) -> None:
        self._store.sites.join_all()
        self._store.queue.wake_run(now)

    def follow_redirect(self, seed: Page, url: str, now: float) -> Page | None:
        """The new seed, unless the redirect leaves the publisher: that is more often a consent wall than a move."""
        site = self._store.sites.get(seed.site)
        host_name = split_url(url)[1]
        _, owner = self._store.sites.locate(host_name)
        if owner is None and is_same_publisher(site.name, host_name):
            self._store.sites.claim_host(host_name, site, is_typed=False)
            self._reconsider(self._store.sites.locate(host_name)[0], now)
            owner = site
        if owner is None or (owner.id != site.id and not is_same_publisher(site.name, host_name)):
            return None
        self._store.sites.join_run(owner.id, is_rereading=False)
        return self._plant(url, owner, Source(seed, Route.SEED, 0), now)

    def _plant(self, url: str, site: Site, source: Source | None, now: float) -> Page:
        page = self._admission.add_special(url, Role.SEED, site.id, Route.SEED, now, source=source)
        is_secure, host_name, _ = split_url(url)
        sitemap = join_url(is_secure, host_name, "/sitemap.xml")
        guess = self._admission.add_special(sitemap, Role.SITEMAP, site.id, Route.CONVENTION, now, source=None)
        if guess.outcome is Outcome.WAITING:
            self._store.pages.update(guess.id, is_secure=is_secure)
        return page

    def _join(self, name: str, scope: Scope, now: float) -> Site:
        before = self._store.sites.named(name)
        site = self._store.sites.save(name, scope)
        is_rereading = before is not None and (before.is_finished or before.scope.is_picked_only)
        self._store.sites.join_run(site.id, is_rereading)
        if before is None or before.scope != scope:
            for host in self._store.sites.hosts_of(site):
                self._reconsider(host.id, now)
            self._start_api_afresh(site, before, now)
        if is_rereading:
            for page in self._store.pages.starting_points(site.id):
                if page.outcome is not Outcome.CRASHED and not page.is_pending:
                    self._admission.enqueue(page, start_rank(page.role), now)
        return site

    def _start_api_afresh(self, site: Site, before: Site | None, now: float) -> None:
        if api := self._store.apis.get(site.id):
            self._store.apis.drop_posts(site.id)
            self._store.apis.save(fresh(site.id, api.page, Endpoint(api.software, api.root), site.scope))
        if api or (before and before.scope.via == "api"):
            ApiTrust(self._store, self._admission).release(site.id, now)

    def _reconsider(self, host: int, now: float) -> None:
        for page in self._store.pages.of_host(host, _OUT_OF_SCOPE):
            self._admission.reconsider(page, now)
