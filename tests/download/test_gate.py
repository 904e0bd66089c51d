"""The host gate, with the time given to it."""

import pytest

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import Failure, Response
from article_crawl.download.gate import HostGate, NotYet
from article_crawl.store import scratch_store

URL = "http://a.example/"


class Visitor:
    def __init__(self, store, is_interactive=False, **settings):
        self.store, self.gate = store, HostGate(store, Config.from_settings(settings), is_interactive=is_interactive)

    def ask(self, now):
        host = self.store.hosts.ensure("a.example")
        return self.gate.wait_for(host, now) or self.gate.new_turn(host.id, now)

    def fetch(self, now, status=200, headers=()):
        self.gate.close(self.ask(now), Response(URL, now + 0.25, status, headers))


@pytest.fixture
def store():
    store = scratch_store()
    with store.transaction():
        yield store


def test_a_host_is_busy_during_a_request_and_its_delay_counts_from_the_end(store):
    visitor = Visitor(store, DOWNLOAD_DELAY=2)
    turn = visitor.ask(100)
    assert visitor.ask(103) == NotYet(None)
    assert visitor.gate.close(turn, Response(URL, 105, 200)).last_request == 105
    assert visitor.gate.close(turn, Response(URL, 900, 200)) is None
    assert visitor.ask(106) == NotYet(107)


def test_failures_double_the_wait_and_the_eighth_pauses_the_host(store):
    visitor, now, waits = Visitor(store), 100, []
    for _ in range(8):
        visitor.gate.close(visitor.ask(now), Failure(URL, now, Problem(Outcome.NETWORK_ERROR, "no answer")))
        waits.append((wait := visitor.ask(now)).until - now)
        now = wait.until
    assert waits == [1, 2, 4, 8, 16, 32, 60, 900]
    assert wait.hold == "8 failures in a row, the last being no answer"


def test_a_person_gets_a_burst_and_no_back_off_but_must_heed_retry_after(store):
    visitor = Visitor(store, is_interactive=True, CONCURRENT_REQUESTS_PER_DOMAIN=2)
    for now in (100, 100.25, 100.5):
        visitor.fetch(now, 500)
    assert visitor.ask(100.75) == NotYet(101)
    visitor.fetch(101, 429, [(b"Retry-After", b"30")])
    assert visitor.ask(102) == NotYet(131.25, "it asked for that with Retry-After")


def test_a_clock_that_is_set_back_lengthens_no_wait(store):
    visitor = Visitor(store, is_interactive=True)
    visitor.fetch(90_000, 429, [(b"Retry-After", b"30")])
    assert visitor.ask(100).until == 130.25
    assert not isinstance(visitor.ask(131), NotYet)
