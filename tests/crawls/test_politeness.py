import json
import threading
import time

import pytest

from article_crawl.demo import Reply
from tests.support.sites import HTML, article, gaps, in_turn, page, paths, redirect, routes, text


def small_site(count=3, **others):
    table = {f"/{number}": article(number) for number in range(count)}
    return routes({"/": page(*table), **table, **{f"/{name.replace('_', '.')}": r for name, r in others.items()}})


def scope_of(user, *servers):
    (user.folder / "scope.txt").write_text("\n".join(server.url for server in servers))
    return {"url": None, "scope": "scope.txt"}


@pytest.mark.parametrize("status", [503, 429])
def test_an_unreadable_robots_txt_means_keep_out_until_it_can_be_read(user, serve, status):
    server = serve(small_site(robots_txt=in_turn(*[text("", status)] * 3, text(""))))
    output = user.crawl(server.url, code=1)
    assert set(paths(server)) == {"/robots.txt"}
    assert f"robots.txt cannot be read (HTTP {status}" in output
    assert "robots.txt cannot be read" in user.run("explain", server.url)
    user.crawl(server.url)
    assert len(user.articles()) == 3


@pytest.mark.parametrize("status", [403, 404])
def test_the_body_of_a_missing_robots_txt_is_not_obeyed(user, serve, status):
    user.crawl(serve(small_site(robots_txt=text("User-agent: *\nDisallow: /", status))).url)
    assert len(user.articles()) == 3


def test_robots_txt_is_followed_to_another_host_and_our_own_group_wins(user, serve):
    other = serve(routes({"/rules": text("User-agent: *\nDisallow: /\n\nUser-agent: Article_Crawl\nDisallow: /1")}))
    server = serve(small_site(robots_txt=redirect(other.url + "/rules")))
    user.crawl(server.url)
    assert user.article_urls() == [server.url + "/0", server.url + "/2"]
    assert "robots.txt forbids it" in user.run("explain", server.url + "/1")


@pytest.mark.parametrize("target", ["/", "/robots.txt"])
def test_a_robots_txt_that_redirects_home_or_to_itself_allows_all(user, serve, target):
    user.crawl(serve(small_site(robots_txt=redirect(target))).url)
    assert len(user.articles()) == 3


def test_a_redirect_cannot_lead_into_a_disallowed_area(user, serve):
    server = serve(
        routes({"/": page("/go"), "/go": redirect("/no"), "/robots.txt": text("User-agent: *\nDisallow: /no")})
    )
    user.crawl(server.url)
    assert "/no" not in paths(server)


def test_robots_txt_is_read_again_after_a_day_and_then_frees_what_it_allows(user, serve):
    server = serve(
        small_site(6, robots_txt=in_turn(text("User-agent: *\nDisallow: /0"), text("User-agent: *\nDisallow: /5")))
    )
    user.crawl(server.url, max_pages=3)
    assert user.outcome(server.url + "/0") == "disallowed"
    user.sql("UPDATE fetches SET fetched_at = fetched_at - 86400")
    user.sql("UPDATE sites SET is_finished = 0")  # a long crawl, not a new one
    user.crawl(server.url)
    assert user.article_urls() == [f"{server.url}/{number}" for number in range(5)]


def test_retry_after_holds_for_the_whole_host(user, serve):
    table = {"/0": in_turn(Reply(429, {"Retry-After": "2"}), article(0)), "/1": article(1)}
    server = serve(routes({"/": page(*table), **table}))
    user.crawl(server.url)
    assert gaps(server.log)[paths(server).index("/0")] >= 2
    assert len(user.articles()) == 2


def test_a_long_retry_after_ends_the_run_and_outlives_it(user, serve):
    server = serve(routes({"/": page("/0", "/1"), "/0": Reply(503, {"Retry-After": "3600"})}))
    assert "it asked for that with Retry-After" in user.crawl(server.url)
    server.log.clear()
    user.crawl(server.url, code=1)
    assert not server.log


@pytest.mark.parametrize("status", [403, 500])
def test_a_host_that_keeps_refusing_gets_longer_waits_and_then_a_pause(user, serve, status):
    fine = {"/": page(*(f"/{number}" for number in range(50))), "/robots.txt": text(""), "/sitemap.xml": text("", 404)}
    refusing, healthy = serve(routes(fine, text("no", status))), serve(small_site())
    output = user.crawl(**scope_of(user, refusing, healthy), settings={"RETRY_TIMES": 0})
    refused = [entry for entry in refusing.log if entry.status == status]
    assert len(refused) == 8
    assert all(gap >= 0.01 * 2**number for number, gap in enumerate(gaps(refused)))
    assert f"8 failures in a row, the last being HTTP {status}" in output
    assert "On hold" in user.run("status")
    assert len(user.articles()) == 3


def test_a_few_broken_pages_do_not_pause_their_host(user, serve):
    table = {f"/{n}": text("oops", 500) if n % 2 else article(n) for n in range(30)}
    output = user.crawl(serve(routes({"/": page(*table), **table})).url)
    assert "Finished" in output
    assert len(user.articles()) == 15


def test_a_slow_host_never_idles_the_others(user, serve):
    last_page_served = threading.Event()
    waits = []

    def stalling(request):
        waits.append(last_page_served.wait(25))
        return page()

    def last(request):
        last_page_served.set()
        return article(1)

    slow = serve(routes({"/": page(*(f"/{n}" for n in range(100))), "/robots.txt": text("")}, stalling))
    chain = {f"/{n}": page(f"/{n + 1}") for n in range(20)}
    quick = serve(routes({"/": page("/0"), **chain, "/20": last}))
    user.crawl(**scope_of(user, slow, quick))
    assert all(waits)


def test_hosts_have_their_own_delay_bandwidth_and_concurrency(user, serve):
    def slowly(request):
        time.sleep(0.2)
        return page()

    heavy = Reply(200, HTML, b"<p>" + b"word " * 20_000)
    delayed, capped = serve(small_site()), serve(routes({"/": page("/a", "/b"), "/a": heavy, "/b": heavy}))
    parallel = serve(routes({"/": page(*(f"/p{letter}" for letter in "abcdefghi"))}, slowly))
    slots = {
        delayed.url[7:]: {"delay": 0.3},
        capped.url[7:]: {"bandwidth": 200_000},
        parallel.url[7:]: {"concurrency": 3},
    }
    user.crawl(**scope_of(user, delayed, capped, parallel), settings={"DOWNLOAD_SLOTS": json.dumps(slots)})
    assert min(gaps(delayed.log)) >= 0.3
    assert capped.log[-1].start - capped.log[-2].start >= 0.4
    assert max(sum(other.start <= entry.start < other.end for other in parallel.log) for entry in parallel.log) == 3
