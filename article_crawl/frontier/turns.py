"""Gives a spider's own requests their turn at a host, under the same rules as the queue's."""

import itertools

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem, Role
from article_crawl.core.urls import split_url
from article_crawl.frontier.crew import Crew
from article_crawl.frontier.leasing import trust_of
from article_crawl.frontier.messages import NO_PAGE, Lease
from article_crawl.frontier.pacing import Pacing
from article_crawl.frontier.picking import Picking
from article_crawl.frontier.robots import NotYet, RobotsGate
from article_crawl.store import Store


class Turns:
    def __init__(
        self, store: Store, config: Config, picking: Picking, robots: RobotsGate, pacing: Pacing, crew: Crew
    ) -> None:
        self._crew = crew
        self._store = store
        self._config = config
        self._picking = picking
        self._robots = robots
        self._pacing = pacing
        self._ids = itertools.count(-1, -1)

    def take(self, url: str, origin: str, now: float) -> Lease | NotYet | Problem:
        """`origin` is the URL that led to this one. The turn lasts until its lease is reported as downloaded."""
        is_secure, host_name, _ = split_url(url)
        site = self._picking.site_of(host_name, self._picking.site_of(split_url(origin)[1], None))
        rules = self._robots.rules(self._store.hosts.ensure(host_name), is_secure, site.id, now)
        if isinstance(rules, NotYet):
            return rules.problem or rules
        if not rules.allows(url):
            return Problem(Outcome.DISALLOWED, Outcome.DISALLOWED.meaning)
        host = self._store.hosts.ensure(host_name)
        turn, hold = self._pacing.next_turn(host)
        if turn > now:
            return NotYet(turn, hold)
        is_owed = host.id in self._pacing.owed_to_queue and self._store.queue.is_host_wanted(host.id, now)
        if is_owed or self._pacing.is_busy(host) or not self._crew.claim(host.id):
            return NotYet(None)
        self._pacing.owed_to_queue.add(host.id)
        slot, trust = self._config.slot_of(host_name), trust_of(host, site)
        lease = Lease(next(self._ids), NO_PAGE, site.id, host.id, url, Role.PAGE, slot, trust, now)
        self._pacing.occupy(lease, now)
        return lease
