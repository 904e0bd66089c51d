"""Turns and robots.txt outside a crawl, with a client that sends nothing."""

import asyncio

import pytest
from scrapy import Request

from article_crawl.core.config import Config
from article_crawl.core.responses import Response
from article_crawl.download import client, robots
from article_crawl.download.client import Client, Refused
from article_crawl.download.direct import IDLE_HOST_SECONDS, DirectTurns
from article_crawl.download.gate import NotYet, Turn


class Rig(Client):
    def __init__(self, body=b"", **settings):
        config = Config.from_settings({"DOWNLOAD_DELAY": 0} | settings)
        self.turns = DirectTurns(config, is_interactive=True)
        super().__init__(None, config, self.turns)
        self.robots = robots.DirectRobots(self, self.turns, config)
        self.body, self.sent, self.most_open = body, [], 0

    async def send(self, request):
        self.sent.append(request.url)
        for _ in range(20):
            await asyncio.sleep(0)
        self.most_open = max(self.most_open, len(self.turns.gate.open_turns))
        return Response(request.url, self.turns.now(), 200, body=self.body)

    def allow(self, *urls):
        async def run():
            await asyncio.gather(*(self.robots.require_allowed(url, "private") for url in urls))

        asyncio.run(run())


def test_a_busy_host_is_not_polled_and_a_turn_needs_a_slot(monkeypatch):
    monkeypatch.setattr(client, "POLL_SECONDS", 0)
    rig, asked = Rig(CONCURRENT_REQUESTS_PER_DOMAIN=1), []
    take_turn = rig.turns.take_turn
    rig.turns.take_turn = lambda request: asked.append(request) or take_turn(request)

    async def run(hosts):
        slots = asyncio.Semaphore(3)
        await asyncio.gather(*(rig.request(Request(f"http://h{host}.test/"), slots=slots) for host in hosts))

    asyncio.run(run([0] * 5))
    assert len(asked) == 9
    asyncio.run(run(range(30)))
    assert rig.most_open == 3


def test_a_crawl_delay_holds_from_the_first_page():
    rig = Rig(b"User-agent: *\nCrawl-delay: 120\n")
    rig.allow("http://a.test/1")
    assert isinstance(first := rig.turns.take_turn(Request("http://a.test/1")), Turn)
    assert rig.turns.take_turn(Request("http://a.test/2")).until == pytest.approx(first.started_at + 120, abs=0.01)


def test_robots_txt_is_remembered_while_its_host_is_in_use(monkeypatch):
    monkeypatch.setattr(robots, "REMEMBERED_FILES", 2)
    rig, urls = Rig(), [f"http://h{host}.test/" for host in range(6)]
    in_use = [rig.robots.files_of(url) for url in urls]
    rig.allow(*urls)
    rig.allow(*urls)
    assert len(rig.sent) == 6
    in_use.clear()
    rig.allow(urls[0])
    assert len(rig.sent) == 7


def test_the_last_good_rules_outlast_a_notice(monkeypatch):
    monkeypatch.setattr(robots, "DIRECT_LIFETIME", -1)
    rig = Rig()
    for rig.body in (b"User-agent: *\nDisallow: /\n", b"<h1>Back soon</h1>"):
        with pytest.raises(Refused):
            rig.allow("http://a.test/")
    assert len(rig.sent) == 2


def test_idle_hosts_are_forgotten_but_not_one_that_rests():
    turns, ids = Rig().turns, set()
    for number in range(5):
        turns.now = lambda number=number: 1000 + number * IDLE_HOST_SECONDS
        turn = turns.take_turn(Request(url := f"http://h{number}.test/"))
        turns.end_turn(turn, Response(url, turns.now(), 200))
        ids.add(turn.host)
        if number == 0:
            turns.store.hosts.update(turn.host, rest_until=10**6)
    assert len(ids) == 2
    assert turns.take_turn(Request("http://h0.test/")) == NotYet(10**6)
