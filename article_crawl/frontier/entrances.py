"""Enters a site by its seed in every run, if the seed sets cookies: its articles may be served only with those."""

from functools import partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem, Role
from article_crawl.core.responses import Failure
from article_crawl.core.urls import split_url
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import Lease
from article_crawl.frontier.policy import priority
from article_crawl.frontier.scheduler import scheduler_of


class GivenBack(IgnoreRequest):
    """The request was not made, and its page is in the queue again. There is nothing to settle."""


class Entrances:
    """Downloader middleware. Only the fact that a seed sets cookies is stored, and no cookie."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._entered: set[int] = set()  # hosts
        self._entering: dict[int, tuple[int, set[int]]] = {}  # by host: its seed, and the leases that were ahead of it

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not Config.from_settings(crawler.settings).cookies_enabled:
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        lease: Lease | None = request.meta.get("lease")
        if lease is None or lease.role is not Role.PAGE or lease.host in self._entered:
            return
        scheduler = scheduler_of(self._crawler)
        if scheduler.backend.store.queue.job:  # a list or a search fetches only the pages that it has picked
            return
        with scheduler.stopping_on_error():
            if not self._is_too_early(scheduler.backend, lease):
                self._entered.add(lease.host)
                self._entering.pop(lease.host, None)
                return
            scheduler.transact(partial(_give_back, scheduler.backend, lease), lease.site)
        raise GivenBack

    def process_response(self, request: Request, response: Response) -> Response:
        lease: Lease | None = request.meta.get("lease")
        if lease and lease.role is Role.SEED and response.status < 400:
            if response.status < 300 or response.status == 304:  # a redirect may lead to another seed
                self._entered.add(lease.host)
            if b"Set-Cookie" in response.headers:
                scheduler = scheduler_of(self._crawler)
                notes = scheduler.backend.store.notes
                with scheduler.stopping_on_error():
                    if notes.get(_note(lease)) != lease.page:
                        scheduler.transact(lambda _: notes.set(_note(lease), lease.page), lease.site)
        return response

    def _is_too_early(self, backend: CrawlBackend, lease: Lease) -> bool:
        """Asks for the seed once. If that fails, the pages go on without it."""
        leasing = backend.leasing
        if lease.host not in self._entering:
            if (seed := backend.store.notes.get(_note(lease))) is None:
                return False
            backend.transact(partial(_queue_seed, backend, seed), lease.site)
            self._entering[lease.host] = seed, set(leasing.unsettled)
        seed, ahead = self._entering[lease.host]
        is_under_way = any(
            each.page == seed and each.id in leasing.gate.open_turns for each in leasing.unsettled.values()
        )
        return lease.id in ahead or is_under_way


def _note(lease: Lease) -> str:
    return f"entrance {split_url(lease.url)[1]}"


def _queue_seed(backend: CrawlBackend, seed: int, now: float) -> None:
    if (page := backend.store.pages.get(seed)).outcome is not Outcome.CRASHED:
        backend.admission.enqueue(page, priority.START, now)


def _give_back(backend: CrawlBackend, lease: Lease, now: float) -> None:
    hosts = backend.store.hosts
    failures = hosts.get(lease.host).failures
    backend.leasing.end_turn(lease, Failure(lease.url, now, Problem(Outcome.WAITING, "")))
    hosts.update(lease.host, failures=failures)  # the host was not asked, so it has not recovered
    if backend.leasing.end_lease(lease):
        backend.store.queue.give_back(lease.page, priority.START + 1, now)
