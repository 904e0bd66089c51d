import gzip
import json
import re
from urllib.robotparser import RobotFileParser

import pytest
from lxml import etree, html

from article_crawl.demo import NewsSite, Request, Route
from article_crawl.demo.indexes import INDEXES
from tests.support.sites import html_paths

ORIGIN = "http://news.test"


def get(site, path):
    return site(Request(path, origin=ORIGIN))


def follow_links(site):
    """Every href that can be reached from the front page, with its reply."""
    replies, waiting = {}, ["/"]
    while waiting:
        href = waiting.pop()
        if href not in replies:
            reply = replies[href] = get(site, href.partition("#")[0])
            if "html" in dict(reply.headers).get("Content-Type", ""):
                waiting += html.fromstring(reply.body).xpath("//a/@href")
    return replies


def test_the_seed_decides_the_site():
    assert follow_links(NewsSite(seed=3)) == follow_links(NewsSite(seed=3))
    assert NewsSite(seed=3).stories != NewsSite(seed=4).stories


def test_thousands_of_stories_are_distinct():
    stories = NewsSite(2000).stories
    for field in ("path", "title", "text", "published"):
        assert len({getattr(story, field) for story in stories}) == 2000


def test_each_route_has_a_story_of_its_own():
    assert {story.routes for story in NewsSite(8).stories} >= {(route,) for route in Route}


def test_links_reach_every_page_but_the_unlinked_stories():
    site = NewsSite()
    unlinked = {story.path for story in site.stories if Route.LINKS not in story.routes}
    assert html_paths(site) - set(follow_links(site)) == unlinked


def test_links_include_copies_and_dead_ends():
    replies = follow_links(NewsSite())
    for sign in ("#comments", "utm_source=", "PHPSESSID=", "/print/", "/account/", ".svg", "/page/3/"):
        assert any(sign in href and reply.status == 200 for href, reply in replies.items()), sign
    assert {reply.status for reply in replies.values()} == {200, 301, 404}


@pytest.mark.parametrize("path", INDEXES)
def test_an_index_is_announced_and_lists_exactly_its_stories(path):
    site = NewsSite()
    assert path.encode() in get(site, "/sitemap.xml").body + get(site, "/").body
    body = get(site, path).body
    body = gzip.decompress(body) if path.endswith(".gz") else body
    if not path.endswith(".txt"):
        (json.loads if path.endswith(".json") else etree.fromstring)(body)
    listed = set(re.findall(rf"{ORIGIN}(/[\w/-]+)", body.decode()))
    assert listed == {story.path for story in site.stories if INDEXES[path].route in story.routes}


def test_robots_txt():
    robots = RobotFileParser()
    robots.parse(get(NewsSite(crawl_delay=2), "/robots.txt").body.decode().splitlines())
    assert (robots.can_fetch("any", "/"), robots.can_fetch("any", "/account/sign-in")) == (True, False)
    assert (robots.crawl_delay("any"), robots.site_maps()) == (2, [ORIGIN + "/sitemap.xml"])


def test_pages_and_print_copies_state_the_truth():
    site = NewsSite(12)
    for story in site.stories:
        page, copy = (html.fromstring(get(site, path).body) for path in (story.path, f"/print/{story.number}"))
        assert page.xpath("//h1/text()") == [story.title]
        assert page.xpath("//*[@class='author']/text()") == list(story.authors)
        assert page.xpath("//time/@datetime") == [story.published.isoformat()]
        assert "\n\n".join(page.xpath("//*[@class='article-body']/p/text()")) == story.text
        assert copy.xpath("//link[@rel='canonical']/@href") == [ORIGIN + story.path]


def test_stories_come_change_and_go():
    site = NewsSite(10)
    assert get(site, "/").status == 200
    story = site.add(title="Otters <return>")
    assert story.published > max(older.published for older in site.stories[:-1])
    assert b"Otters &lt;return&gt;" in get(site, "/").body

    edited = site.edit(story.path, text="A correction.")
    assert edited.modified > story.published
    assert b"A correction." in get(site, story.path).body

    site.remove(story.path)
    assert get(site, story.path).status == 404
    assert story.path.encode() not in get(site, "/").body + get(site, "/feeds/rss.xml").body
