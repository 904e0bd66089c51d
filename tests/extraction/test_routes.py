import pytest

from article_crawl.core.urls import normalize, page_url, route_as_path, typed_url
from article_crawl.extraction.discovery import Robots
from article_crawl.extraction.reader import read_page
from tests.support.sites import article

SITE = "https://example.com"
HEADLINE = "Harbour board approves the new sea wall"


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("/#/story/7", "/#/story/7"),
        ("/app/index.html?utm_source=a#!fähre?utm_medium=b&id=7#top", "/app/index.html#!f%C3%A4hre?id=7"),
        ("/#/7", "/#/7"),
        ("/#/", "/"),
        ("/#!", "/"),
        ("/#!/", "/"),
        ("/#comments", "/"),
        ("/gallery#/2", "/gallery"),
        ("/news/17#/photo/2", "/news/17"),
        ("/news/the-new-sea-wall/#!comments", "/news/the-new-sea-wall/"),
    ],
)
def test_a_route_is_kept_where_it_may_name_a_page(typed, kept):
    assert typed_url(SITE + typed) == page_url(SITE + kept) == SITE + kept
    assert "#" not in normalize(SITE + typed)


def test_a_route_has_the_shape_of_a_path_but_robots_txt_sees_its_document():
    assert route_as_path(f"{SITE}/app/index.html#!/2024/03/pier") == f"{SITE}/app/2024/03/pier"
    assert not Robots(b"User-agent: *\nDisallow: /app$", f"{SITE}/robots.txt", "a").allows(f"{SITE}/app#/story/1")


def routes_of(html, path):
    page = read_page(html, SITE + path)
    return [[link.url.removeprefix(SITE) for link in links if "#" in link.url] for links in (page.links, page.routes)]


def test_tabs_and_galleries_are_not_followed():
    tabs = '<a href="#/latest">Latest</a><a href="#/2">2</a><a href="https://other.example/#!/ada">Ada</a>'
    assert routes_of(tabs, "/") == [[], ["/#/latest", "/#/2"]]
    assert routes_of(f'{tabs}<a href="#!s1">{HEADLINE}</a>', "/") == [["/#/latest", "/#/2", "/#!s1"], []]
    teaser = f'<a href="/pier">{HEADLINE}</a><a href="/pier#/photo/1">Photos</a><a href="/quay#!comments">3</a>'
    teaser += f'<a href="/account/#/sign-in?back=%2Fpier">{HEADLINE}</a>'
    assert routes_of(f'{teaser}<a href="/app#/story/1">More</a>', "/") == [["/app#/story/1"], []]
    story = article(1, extra='<a href="#/story/1/photo/2">2</a><a href="#/story/2">Next</a>').body
    assert routes_of(story, "/pier") == [[], []]
    assert routes_of(story, "/#/story/1") == [["/#/story/2"], []]
