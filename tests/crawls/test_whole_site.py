import csv
import json
from collections import Counter

import pytest

from article_crawl.core.records import RECORD_KEYS
from article_crawl.demo import NewsSite, Route
from tests.support.server import Server
from tests.support.sites import NOT_FOUND, article, gaps, html_paths, page, paths, routes, sitemap

DELAY = 0.03


@pytest.fixture(scope="module")
def crawled(new_user, tmp_path_factory):
    site = NewsSite(crawl_delay=DELAY)
    with Server(site) as server, new_user(tmp_path_factory.mktemp("whole")) as user:
        output = user.crawl(server.url, "-O", "run.jsonl", "-O", "run.csv")
        yield site, server, user, output


@pytest.mark.databases
def test_every_article_is_exported_exactly_once(crawled):
    site, server, user, _ = crawled
    user.run("export", "all.jsonl")
    assert {route for story in site.stories if len(story.routes) == 1 for route in story.routes} == set(Route)
    for name in ("run.jsonl", "all.jsonl"):
        assert sorted(record["url"] for record in user.read_lines(name)) == sorted(
            server.url + story.path for story in site.stories
        )


@pytest.mark.databases
def test_records_hold_the_stories(crawled):
    site, server, user, _ = crawled
    records = {record["url"]: record for record in user.read_lines("run.jsonl")}
    for story in site.stories:
        record = records[server.url + story.path]
        assert tuple(record) == RECORD_KEYS
        assert (record["title"], record["authors"]) == (story.title, list(story.authors))
        assert record["published"][:10] == story.published.date().isoformat()
        assert record["text"].split() == story.text.split()
        assert (record["version"], record["is_article"]) == (1, True)
        if len(story.routes) == 1:
            route = story.routes[0]
            assert record["found_via"] == (
                "link" if route is Route.LINKS else "sitemap" if "sitemap" in route else "feed"
            )


@pytest.mark.databases
def test_the_server_sees_a_polite_visitor(crawled):
    _, server, _, _ = crawled
    assert paths(server)[0] == "/robots.txt"
    assert not [path for path in paths(server) if path.startswith("/account/")]
    assert min(gaps(server.log)) >= DELAY
    assert max(Counter(paths(server)).values()) == 1
    assert all(entry.headers["User-Agent"].startswith("article_crawl/") for entry in server.log)


@pytest.mark.databases
def test_every_url_is_accounted_for(crawled):
    _, server, user, output = crawled
    user.assert_every_url_is_accounted_for()
    assert "Finished: nothing is left to fetch." in output
    assert "40 new articles" in output
    assert f"{server.url}/competitions: HTTP 404" in output


@pytest.mark.databases
def test_the_sitemap_lists_every_live_page(crawled):
    site, server, user, _ = crawled
    user.run("export", "sitemap.txt")
    assert sorted((user.folder / "sitemap.txt").read_text().split()) == sorted(server.url + p for p in html_paths(site))


def test_all_pages_adds_the_listings(crawled):
    site, _, user, _ = crawled
    user.run("export", "pages.jsonl", "--all-pages")
    flags = Counter(record["is_article"] for record in user.read_lines("pages.jsonl"))
    assert flags == {True: len(site.stories), False: len(html_paths(site)) - len(site.stories)}


def test_both_ways_to_a_csv_give_the_same_table(crawled):
    _, _, user, _ = crawled
    user.run("export", "all.csv")
    tables = []
    for name in ("run.csv", "all.csv"):
        with (user.folder / name).open(encoding="utf-8-sig", newline="") as file:
            tables.append(sorted(csv.DictReader(file), key=lambda row: row["url"]))
    assert tables[0] == tables[1]
    assert len(tables[0]) == 40
    assert tuple(tables[0][0]) == RECORD_KEYS


def test_status_counts_by_site_and_outcome(crawled):
    _, server, user, _ = crawled
    assert "40  article" in user.run("status")
    report = json.loads(user.run("status", "--json"))
    assert [(site["site"], site["articles"]) for site in report["sites"]] == [(server.url[7:], 40)]
    assert sum(report["sites"][0]["published_methods"].values()) == 40
    assert report["total"]["outcomes"]["not_found"] == 1


@pytest.mark.databases
def test_explain_says_how_a_url_was_found_and_what_became_of_it(crawled):
    site, server, user, _ = crawled
    story = next(story for story in site.stories if story.routes == (Route.GZIP_SITEMAP,))
    output = user.run("explain", f"{server.url}{story.path}?utm_source=x#top")
    assert "stored as an article" in output
    assert f"in the sitemap {server.url}/sitemap" in output
    assert "HTTP 404" in user.run("explain", f"{server.url}/competitions")
    assert "never seen" in user.run("explain", f"{server.url}/nowhere")


def test_a_finished_crawl_rereads_its_start_pages_and_fetches_only_new_ones(user, serve):
    site = NewsSite(12)
    server = serve(site)
    user.crawl(server.url)
    old = set(paths(server))
    added = [site.add(routes=(route,)) for route in Route]
    server.log.clear()
    user.crawl(server.url, "-O", "second.jsonl")
    assert sorted(record["url"] for record in user.read_lines("second.jsonl")) == sorted(
        server.url + story.path for story in added
    )
    assert old & html_paths(site) & set(paths(server)) == {"/"}
    user.assert_every_url_is_accounted_for()


def test_newer_articles_come_first(user, serve):
    site = NewsSite(30)
    server = serve(site)
    user.crawl(server.url, settings={"DOWNLOAD_DELAY": 0.05})
    dated = {story.path: story.published for story in site.stories if Route.RSS in story.routes}
    order = [dated[path] for path in paths(server) if path in dated]
    half = len(order) // 2
    assert sum(date.timestamp() for date in order[:half]) > sum(date.timestamp() for date in order[-half:])
    assert paths(server).index(max(dated, key=dated.get)) < paths(server).index("/contact")


def test_a_rerun_reads_on_while_a_list_is_new_and_retries_an_entry_that_was_early(user, serve):
    def publish(count, early):
        newest = [f"/story/{number}" for number in reversed(range(count))]
        lists = {f"/page/{n // 5 + 1}": page(*newest[n : n + 5], f"/page/{n // 5 + 2}") for n in range(0, count, 5)}
        stories = {f"/story/{number}": article(number) for number in range(count)}
        listed = {"/sitemap.xml": sitemap([server.url + "/early"]), "/early": early}
        server.app = routes({"/": lists["/page/1"], **lists, **stories, **listed})

    server = serve(None)
    publish(20, NOT_FOUND)
    user.crawl(server.url)
    publish(32, article(99))
    server.log.clear()
    user.crawl(server.url)
    assert len(user.articles()) == 33
    assert "/page/4" not in paths(server)
