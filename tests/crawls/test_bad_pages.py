"""A bad page costs only itself."""

import gzip
import itertools
import json
import time

from article_crawl.demo import Reply
from tests.support.sites import HTML, article, in_turn, page, paths, redirect, routes, text


def with_pipeline(name, order=5):
    return {"ITEM_PIPELINES": json.dumps({f"tests.support.faults.{name}": order})}


def details(user, server):
    with user.store() as store:
        return {
            page.url.removeprefix(server.url): (page.outcome.label, detail) for page, detail in store.pages.failures(50)
        }


def test_a_page_that_hangs_or_crashes_its_worker_is_reported_and_its_links_survive(user, serve):
    faults = ["segfault", "sleep", "memory"]
    table = {f"/{fault}": article(n, f"/after-{fault}", extra=f"FAULT:{fault}") for n, fault in enumerate(faults)}
    table |= {f"/after-{fault}": article(10 + n) for n, fault in enumerate(faults)}
    server = serve(routes({"/": page(*(f"/{fault}" for fault in faults)), **table}))
    output = user.crawl(server.url, settings=with_pipeline("FaultyWorkers") | {"EXTRACTION_TIMEOUT": 1})
    assert user.article_urls() == sorted(f"{server.url}/after-{fault}" for fault in faults)
    assert details(user, server) == {
        "/segfault": ("extraction_failed", "crashed with SIGSEGV"),
        "/sleep": ("extraction_failed", "timed out after 1 s"),
        "/memory": ("extraction_failed", "out of memory"),
    }
    assert f"{server.url}/segfault: crashed with SIGSEGV" in output


def test_a_pipeline_that_drops_or_raises_still_settles_the_page(user, serve):
    table = {"/drop": article(1, extra="FAULT:drop"), "/raise": article(2, extra="FAULT:raise"), "/fine": article(3)}
    server = serve(routes({"/": page(*table), **table}))
    user.crawl(server.url, settings=with_pipeline("FaultyPipeline") | {"LOG_LEVEL": "CRITICAL"})
    assert [user.outcome(server.url + path) for path in table] == ["excluded", "extraction_failed", "article"]
    user.assert_every_url_is_accounted_for()


def test_a_page_that_cannot_be_stored_fails_alone_among_those_that_share_its_commit(user, serve):
    table = {f"/story-{n}": article(n, extra="FAULT:store" if n == 5 else "") for n in range(10)}
    server = serve(routes({"/": page(*table), **table}))
    settings = with_pipeline("FaultyStore", 35) | {"LOG_LEVEL": "CRITICAL", "CONCURRENT_REQUESTS_PER_DOMAIN": 10}
    user.crawl(server.url, "-O", "feed.jsonl", settings=settings)
    assert user.outcome(f"{server.url}/story-5") == "extraction_failed"
    stored = sorted(server.url + path for path in table if path != "/story-5")
    assert user.article_urls() == sorted(record["url"] for record in user.read_lines("feed.jsonl")) == stored
    user.assert_every_url_is_accounted_for()


def test_huge_endless_and_broken_responses_are_refused_one_by_one(user, serve):
    def drip():
        for _ in range(200):
            time.sleep(0.1)
            yield b" "

    def hang_up(request):
        raise ConnectionError

    entities = b'<?xml version="1.0"?><!DOCTYPE u [<!ENTITY a "b">]><urlset><url><loc>&a;</loc></url></urlset>'
    table = {
        "/huge": Reply(200, HTML, b"x" * 2_000_000),
        "/endless": lambda _: Reply(200, HTML, itertools.repeat(b"x" * 65536, 100_000)),
        "/bomb": Reply(200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bytes(50_000_000))),
        "/drip": lambda _: Reply(200, HTML, drip()),
        "/cut": Reply(200, HTML | {"Content-Length": "5000"}, b"<p>half"),
        "/cut-gzip": Reply(200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(article(2).body)[:-99]),
        "/hang-up": hang_up,
        "/to-file": redirect("file:///etc/passwd"),
        "/to-nowhere": Reply(302),
        "/loop-1": redirect("/loop-2"),
        "/self": redirect("/self"),
        "/video": lambda _: Reply(200, {"Content-Type": "video/mp4"}, itertools.repeat(b"x" * 65536, 100_000)),
        "/empty": Reply(200, HTML),
        "/fine": article(1),
    }
    others = {"/loop-2": redirect("/loop-1"), "/sitemap.xml": Reply(200, {}, entities)}
    table = dict(itertools.chain.from_iterable(((f"/ok{n}", page()), item) for n, item in enumerate(table.items())))
    server = serve(routes({"/": page(*table, "ftp://127.0.0.1/x", "javascript:go()"), **table, **others}))
    user.crawl(server.url, settings={"DOWNLOAD_MAXSIZE": 1_000_000, "DOWNLOAD_TIMEOUT": 2, "RETRY_TIMES": 0})
    found = details(user, server)
    assert {path: outcome for path, (outcome, _) in found.items()} == {
        **dict.fromkeys(["/huge", "/endless", "/bomb"], "too_large"),
        **dict.fromkeys(["/drip", "/cut", "/cut-gzip", "/hang-up"], "network_error"),
        **dict.fromkeys(["/to-file", "/to-nowhere", "/loop-2", "/self"], "http_error"),
        "/sitemap.xml": "bad_listing",
    }
    assert found["/bomb"][1] == "more than 1,000,000 bytes"
    assert found["/drip"][1] == "no complete answer within 2 s"
    assert found["/self"][1] == found["/loop-2"][1] == "a redirect loop"
    assert user.outcome(server.url + "/video") == "not_html"
    assert user.article_urls() == [server.url + "/fine"]
    user.assert_every_url_is_accounted_for()


def test_failures_are_retried_within_the_run_and_then_in_the_next(user, serve):
    busy = text("busy", 500)
    table = {"/soon": in_turn(busy, busy, article(1)), "/later": in_turn(busy, busy, busy, article(2))}
    server = serve(routes({"/": page(*table, "/gone"), **table}))
    user.crawl(server.url)
    assert user.article_urls() == [server.url + "/soon"]
    assert user.outcome(server.url + "/later") == "http_error"
    user.crawl(server.url)
    assert len(user.articles()) == 2
    assert paths(server).count("/gone") == 1


def test_odd_but_usable_answers_are_used(user, serve):
    padding = "#" * 60_000 + "\n"
    feed = f"<rss version='2.0'><!--{padding}--><item><link>/from-feed</link></item></rss>"
    announcement = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
    table = {
        "/": page("/latin", "/policy", "/flood", "/wide", "/password", "/closed", head=announcement),
        "/robots.txt": Reply(200, {"Content-Type": "font/x"}, f"{padding}User-agent: *\nDisallow: /closed".encode()),
        "/feed/": text(feed),
        "/from-feed": article(1),
        "/latin": redirect("/caf\xe9-story"),
        "/caf%E9-story": article(2),
        "/policy": Reply(200, HTML | {"Content-Security-Policy": "a" * 100_000}, article(3).body),
        "/flood": Reply(200, [("X-Again", "a" * 100)] * 5000, article(5).body),
        "/wide": Reply(200, {"X-Once": "a" * 2_000_000}, article(6).body),
    }
    server = serve(routes(table))
    table["/password"] = in_turn(redirect(server.url.replace("//", "//a[b@") + "/password"), article(4))
    user.crawl(server.url, settings={"DOWNLOAD_MAXSIZE": 50_000})
    assert user.article_urls() == [
        server.url + path for path in ("/caf%E9-story", "/from-feed", "/password", "/policy")
    ]
    assert user.outcome(server.url + "/closed") == "disallowed"
    assert [user.outcome(server.url + path) for path in ("/flood", "/wide")] == ["too_large"] * 2
