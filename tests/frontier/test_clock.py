"""A crawl goes on after its clock is set back, and every wait keeps its length."""

import time
from contextlib import ExitStack

import frontera
import pytest

from article_crawl.core.config import Config
from article_crawl.frontier.backend import CrawlBackend
from article_crawl.frontier.messages import Mode
from article_crawl.frontier.planning import latest_time
from article_crawl.store.postgres.clock import ServerClock

pytestmark = pytest.mark.databases
HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
A, B = "http://a.example/", "http://b.example/"


class Machine:
    """Its clock can be set, and waiting takes no time."""

    def __init__(self, user, monkeypatch, runs):
        self._user, self._runs, self.off_by, self.waited = user, runs, 0, 0
        wall, monotonic, server = time.time, time.monotonic, ServerClock.now
        if isinstance(user.place, type(user.folder)):
            monkeypatch.setattr(time, "time", lambda: wall() + self.off_by + self.waited)
        monkeypatch.setattr(ServerClock, "now", lambda clock: server(clock) + self.off_by + self.waited)
        monkeypatch.setattr(time, "monotonic", lambda: monotonic() + self.waited)

    def stop(self):
        self._runs.close()

    def start(self, *seeds, mode=Mode.COLLECT, off_by=None, rules=""):
        self.stop()
        self.off_by = self.off_by if off_by is None else off_by
        url = self._user.environment.get("ARTICLE_CRAWL_CRAWL_DATABASE_URL", "")
        settings = {"CRAWL_DIR": self._user.crawl_dir, "CRAWL_DATABASE_URL": url, "LEASE_SECONDS": 10_000}
        self.backend = CrawlBackend(Config.from_settings(settings | {"RECRAWL_RULES": rules}), mode)
        self.backend.frontier_start()
        self._runs.callback(self.backend.frontier_stop)
        self.backend.add_seeds([frontera.Request(seed) for seed in seeds])

    def answer(self, request, busy=()):
        status = 429 if request.url in busy else 200 if request.url in (A, B) else 404
        headers = {"Retry-After": str(HOUR)} if status == 429 else {}
        self.backend.page_crawled(frontera.Response(request.url, status, headers, b"", request))

    def crawl(self, seconds=60, busy=()):
        """Returns what was asked for within so many seconds."""
        asked, backend, end = [], self.backend, self.waited + seconds
        while self.waited < end and not backend.finished():
            self.waited += 2
            for request in backend.get_next_requests(8):
                asked.append(request.url)
                self.answer(request, busy)
        return asked


@pytest.fixture
def machine(user, monkeypatch):
    with ExitStack() as runs:
        yield Machine(user, monkeypatch, runs)


@pytest.mark.parametrize("ahead", [3 * HOUR, YEAR])
def test_the_next_run_goes_on_and_heeds_retry_after_for_its_length(machine, ahead, caplog):
    machine.start(A, B, off_by=ahead)
    machine.crawl(busy=[B])
    machine.start(A + "more", B, off_by=0)
    assert caplog.text.count("The clock has been set back") == 1
    asked = machine.crawl()
    assert A + "more" in asked
    assert B not in asked
    (hold,) = machine.backend.store.queue.holds(machine.backend.now())
    assert hold.until - machine.backend.now() == pytest.approx(HOUR, abs=120)
    machine.waited += HOUR
    machine.start(B)
    assert B in machine.crawl()
    assert caplog.text.count("The clock has been set back") == 1


def test_a_pause_from_before_the_clock_went_wrong_is_kept(machine):
    machine.start(B)
    machine.crawl(busy=[B])
    machine.start(A, off_by=YEAR)
    machine.crawl()
    machine.start(B, off_by=0)
    assert machine.crawl() == []


def test_revisits_robots_txt_and_the_budget_come_round_as_usual(machine):
    machine.start(A, off_by=YEAR)
    machine.crawl()
    machine.start(mode=Mode.ONCE, off_by=0)
    assert latest_time(machine.backend.store) <= machine.backend.now()
    assert machine.crawl() == []
    machine.waited += 2 * DAY
    machine.start(mode=Mode.ONCE)
    assert machine.crawl()[:2] == [A + "robots.txt", A]
    assert machine.backend.store.plans.next_due() < machine.backend.now() + 2 * DAY


@pytest.mark.parametrize("ahead", [3 * HOUR, YEAR])
@pytest.mark.parametrize("is_in_flight", [False, True])
def test_a_running_crawl_goes_on(machine, user, ahead, is_in_flight):
    machine.start(A, B, off_by=ahead)
    machine.crawl()
    (user.folder / "recrawl_rules.tsv").write_text(".*\t10m\n")
    machine.start(mode=Mode.FOREVER, rules=user.folder / "recrawl_rules.tsv")
    assert B in machine.crawl(610, busy=[B])
    machine.waited += 600
    in_flight = machine.backend.get_next_requests(8) if is_in_flight else []
    assert len(in_flight) == is_in_flight
    machine.off_by = 0
    for request in in_flight:
        machine.answer(request)
    asked = machine.crawl(700)
    assert (asked.count(A), asked.count(B)) == (1 if is_in_flight else 2, 0)
    machine.waited += HOUR - 1300
    assert B in machine.crawl(20)
