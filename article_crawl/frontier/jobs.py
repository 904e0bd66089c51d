"""Jobs, such as a search or a URL list, pick single pages and leave the rest of their sites alone.

Picked pages wait in lanes of their job, which are all that its run serves.
"""

from collections.abc import Sequence

from article_crawl.core.records import PICKED, Outcome, Role, Route
from article_crawl.core.urls import split_url
from article_crawl.frontier.admission import Admission, Source
from article_crawl.frontier.policy import priority
from article_crawl.store import Store
from article_crawl.store.jobs import Job
from article_crawl.store.pages import Page
from article_crawl.store.sites import Site


class JobQueue:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def begin_searches(self, searches: Sequence[str], now: float) -> None:
        """Gives the run lanes of its own, with what these searches have found and not yet fetched."""
        jobs = [self._store.jobs.ensure(url) for url in searches]
        self._store.queue.job = jobs[0].id
        for job in jobs:
            host_name = split_url(job.name)[1]
            self._store.sites.claim_host(host_name, self.site_of(host_name, None), is_typed=True)
            left = self._store.jobs.waiting_picks(job.id) + self._store.jobs.failed_picks(job.id)
            for page in map(self._store.pages.get, left):
                self._store.sites.join_run(page.site, is_rereading=False)
                self._want(page, now)
        self.resume_lanes(now)

    def resume_lanes(self, now: float) -> None:
        for site in self._store.queue.sites_of_job():
            self._store.sites.join_run(site, is_rereading=False)
        self._store.sites.end_pauses()
        self._store.queue.wake_run(now)

    def pick(self, job: Job, urls: Sequence[str], now: float) -> list[bool]:
        """Whether each URL is new to the job."""
        origin, are_new = self.site_of(split_url(job.name)[1], None), []
        for url in urls:
            page = self.admit(url, Route.SEARCH, origin, None, now)
            are_new.append(self._store.jobs.add_pick(job.id, page.id))
            if are_new[-1]:
                self._want(page, now)
        return are_new

    def follow_redirect(self, page: Page, url: str, now: float) -> Page:
        """A picked page may redirect to any site."""
        route = next(iter(page.routes & PICKED))
        source = Source(page, route, page.depth, is_stand_in=True)
        target = self.admit(url, route, self._store.sites.get(page.site), source, now)
        self._want(target, now)
        return target

    def site_of(self, host_name: str, origin: Site | None) -> Site:
        """A new site is trusted like the one that led to it. Without that, the user has named it."""
        host, site = self._store.sites.locate(host_name)
        is_undecided = site and site.scope.is_picked_only and site.is_private is None
        if site and is_undecided and origin and origin.is_private and not self._store.hosts.get(host).is_typed:
            self._store.sites.decide_privacy(site.id, True)
        if site is None:
            site = self._store.sites.add_uncrawled(host_name)
            if origin and origin.is_private is not None:
                self._store.sites.decide_privacy(site.id, origin.is_private)
        self._store.sites.join_run(site.id, is_rereading=False)
        return self._store.sites.get(site.id)

    def admit(self, url: str, route: Route, origin: Site, source: Source | None, now: float) -> Page:
        site = self.site_of(split_url(url)[1], origin)
        page = self._admission.add_special(url, Role.PAGE, site.id, route, now, source=source)
        if page.outcome.is_skip:  # it was only ever passed by
            parent = source.page.id if source else None
            self._store.pages.update(page.id, site=site.id, first_route=route, parent=parent)
            return self._store.pages.get(page.id)
        return page

    def _want(self, page: Page, now: float) -> None:
        outcome = page.outcome
        is_lacking = outcome.is_skip or outcome.is_failure or outcome is Outcome.WAITING
        if is_lacking and outcome is not Outcome.CRASHED:
            self._admission.enqueue(page, priority.START, now)
