"""Each article once, whatever its URLs."""

import pytest

from tests.support.sites import article, page, paths, redirect, routes, text


def collected(user, server):
    user.crawl(server.url, "-O", "run.jsonl")
    user.assert_every_url_is_accounted_for()
    assert len(user.read_lines("run.jsonl")) == len(user.articles())
    return [url.removeprefix(server.url) for url in user.article_urls()]


def test_spellings_of_one_url_are_fetched_once(user, serve):
    spellings = ["/a?x=1&y=2", "/a?y=2&x=1", "/a?x=1&y=2#top", "/%61?x=1&utm_source=m&y=2", "/a;jsessionid=4F?x=1&y=2"]
    server = serve(routes({"/": page(*spellings), spellings[0]: article(1)}))
    assert collected(user, server) == ["/a?x=1&y=2"]
    assert sum(path.startswith("/a") for path in paths(server)) == 1


@pytest.mark.parametrize("order", [["/print", "/story"], ["/story", "/print"], ["/print"]])
def test_a_canonical_link_wins_in_any_order(user, serve, order):
    table = {"/print": article(1, canonical="/story", extra="<p>Printed copy.</p>"), "/story": article(1)}
    server = serve(routes({"/": page(*order), **table}))
    assert collected(user, server) == ["/story"]
    assert user.read_lines("run.jsonl")[0]["url"] == server.url + "/story"
    assert user.outcome(server.url + "/print") == "alias"


@pytest.mark.databases
def test_wrong_canonical_links_lose_nothing(user, serve):
    targets = ["/", "/", "/section", "/dead", "/no", "/5/", "/0", "https://elsewhere.example/x", "/9", "/8"]
    table = {f"/{number}": article(number, canonical=target) for number, target in enumerate(targets)}
    others = {"/section": page("/0"), "/5/": redirect("/5"), "/robots.txt": text("User-agent: *\nDisallow: /no")}
    server = serve(routes({"/": page(*table), **table, **others}))
    assert collected(user, server) == sorted(table)
    canonical = {record["url"]: record["canonical_url"] for record in user.articles()}
    assert canonical[server.url + "/0"] == server.url + "/0"
    assert canonical[server.url + "/7"] == "https://elsewhere.example/x"


@pytest.mark.parametrize("order", [["/story?from=home", "/story"], ["/story", "/story?from=home"]])
def test_copies_without_a_canonical_link_are_kept_once_under_the_plainest_url(user, serve, order):
    server = serve(routes({"/": page(*order), **dict.fromkeys(order, article(1))}))
    assert collected(user, server) == ["/story"]


def test_a_site_that_insists_on_a_session_id_is_served_with_it(user, serve):
    server = serve(routes({"/": page("/a"), "/a": redirect("/a;jsessionid=4F", 302), "/a;jsessionid=4F": article(1)}))
    assert collected(user, server) == ["/a"]


def test_a_missing_sitemap_that_redirects_to_a_page_does_not_hide_that_page(user, serve):
    table = {"/sitemap.xml": redirect("/news"), "/": page("/more"), "/more": page("/news"), "/news": page("/a")}
    assert collected(user, serve(routes({**table, "/a": article(1)}))) == ["/a"]


@pytest.mark.databases
def test_copies_that_differ_by_a_counter_are_one_article(user, serve):
    table = {path: article(1, extra=f"<p>Read {len(path)} times.</p>") for path in ("/print/a", "/a?reply=12", "/a")}
    assert collected(user, serve(routes({"/": page(*table), **table}))) == ["/a"]


def test_a_column_that_keeps_its_title_and_its_first_canonical_link_is_many_articles(user, serve):
    table = {f"/letters/{n}": article(10 * n, canonical="/letters/0", title="Letters") for n in range(4)}
    assert collected(user, serve(routes({"/": page(*table), **table}))) == sorted(table)
