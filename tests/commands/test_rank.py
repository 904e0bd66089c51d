import json

import pytest

from article_crawl.demo import NewsSite
from article_crawl.store import open_for_writing
from tests.support.server import Server
from tests.support.sites import html_paths


@pytest.fixture(scope="module")
def crawled(new_user, tmp_path_factory):
    site = NewsSite()
    with Server(site) as server, new_user(tmp_path_factory.mktemp("rank")) as user:
        user.crawl(server.url)
        yield site, server.url, user


def test_stored_pages_are_listed_once_and_the_front_page_beats_every_story(crawled):
    site, root, user = crawled
    pages = json.loads(user.run("rank", "--json", "--limit", 1000))["pagerank"]
    assert sorted(page["url"] for page in pages) == sorted(root + path for path in html_paths(site))
    assert pages == sorted(pages, key=lambda page: -round(page["score"], 12))
    by_url = {page["url"]: page for page in pages}
    for story in site.stories:
        assert by_url[root + story.path]["title"] == story.title
        assert by_url[root + story.path]["score"] < by_url[root + "/"]["score"]


def test_hits_lists_authorities_and_hubs_while_a_crawl_holds_the_folder(crawled):
    _, root, user = crawled
    with open_for_writing(user.place):
        authorities, hubs = user.run("rank", "--hits", "--limit", 3).split("Authorities")[1].split("Hubs")
        if user.place == user.crawl_dir:  # PostgreSQL takes any number of writers
            assert "Another crawler" in user.run("rank", "--weight-revisits", code=1)
    assert authorities.count(root) == hubs.count(root) == 3


def test_revisits_are_weighted_only_when_asked(crawled):
    site, root, user = crawled

    def weights():
        return dict(user.sql("SELECT page, importance FROM plans"))

    user.run("rank")
    assert set(weights().values()) == {1}
    assert f"revisits of {len(html_paths(site))} pages" in user.run("rank", "--weight-revisits")
    weighted = weights()
    with user.store() as store:
        by_path = {path: weighted[store.pages.at(root + path).id] for path in html_paths(site)}
    assert sum(by_path.values()) == pytest.approx(len(by_path))
    assert 0.25 <= min(by_path.values()) < 1 < by_path["/"] <= 8


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["--limit", "0"], "at least 1"), (["5"], "takes no argument"), (["--weight-revisits"], "no crawl")],
)
def test_bad_input(user, words, cause):
    assert cause in user.run("rank", *words, code=2)
    assert not user.crawl_dir.exists()


def test_a_missing_extra_is_named(user):
    (user.folder / "scipy.py").write_text("raise ImportError")
    assert "pip install numpy scipy" in user.run("rank", code=2)
