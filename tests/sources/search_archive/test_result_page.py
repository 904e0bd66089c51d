from datetime import UTC, date, datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from article_crawl.extraction.lists.item_dates import ItemDates
from article_crawl.extraction.lists.wording import total_in
from article_crawl.sources.search_archive.profiles import Profile
from article_crawl.sources.search_archive.result_page import ResultPage
from tests.support.archives import FURNITURE

URL = "https://news.example/search?q=tea"
HEADLINE = "A headline of the usual length, number {n}"
LINK = f'<a href="/s/{{n}}">{HEADLINE}</a>'
TEASERS = "".join(f'<li><h3><a href="/top/{n}">{HEADLINE}</a></h3></li>' for n in range(9))


def page_of(main):
    return ResultPage(FURNITURE % main, URL)


def rows(template, numbers=range(6)):
    return "".join(template.format(n=n) for n in numbers)


@pytest.mark.parametrize(
    "main",
    [
        f"<ul>{rows(f'<li>{LINK}</li>')}</ul>",
        f"<table>{rows(f'<tr><td>1 May 2020</td><td>{LINK}</td></tr>')}</table>",
        rows(
            f'<article class="post-{{n}}"><header><h2>{LINK}</h2></header><a href="/c/{{n}}">3 comments</a></article>'
        ),
        rows(f'<div><a href="/section/world">World</a><h3>{LINK}</h3><a href="/by/{{n}}">{HEADLINE}</a></div>'),
        rows(f'<div class="md:flex card"><a href="/s/{{n}}"><img></a><span class="title">{LINK}</span></div>'),
        rows(f'<a class="card" href="/s/{{n}}"><h3>{HEADLINE}</h3></a>'),
        "".join(
            f'<div class="row">{rows(f"<div><h3>{LINK}</h3></div>", pair)}</div>' for pair in [(0, 1), (2, 3), (4, 5)]
        ),
        f'<div><ul>{rows(f"<li><h3>{LINK}</h3></li>")}</ul></div><div class="most-read"><ul>{TEASERS}</ul></div>',
        f'<div id="results"><ul>{rows(f"<li><h3>{LINK}</h3></li>")}</ul></div><div class="b"><ul>{TEASERS}</ul></div>',
    ],
)
def test_the_results_and_nothing_else_are_detected(main):
    page = page_of(main)
    results = page.results(page.detect_results(), Profile(), None)
    assert [each.url for each in results] == [f"https://news.example/s/{n}" for n in range(6)]


def test_a_page_without_results_has_none():
    page = page_of("<p>Sorry, no results.</p>")
    assert (page.detect_results(), page.total(Profile(), None)) == (None, 0)


def test_a_profile_names_the_link_and_the_date():
    row = '<tr><td><a href="/a">A long and wrong link</a><b><a href="/b">x</a></b><td class=d>3 May 2020<td>1 May 2021'
    [result] = page_of("").results_from([row], Profile(link="b", date="td.d"), None)
    assert result == ("https://news.example/b", day := date(2020, 5, 3), (day, day))


@pytest.mark.parametrize(
    ("markup", "following"),
    [
        ('<a href="?q=tea&p=2">Nächste Seite »</a>', "?q=tea&p=2"),
        ('<a href="/calendar/5">Next</a><a href="?q=tea&p=2" aria-label="Next page"><svg></svg></a>', "?q=tea&p=2"),
        ('<a rel="next" href="/search/2?q=tea">2</a>', "/2?q=tea"),
        ('<li class="next disabled"><a href="?q=tea&p=2">Next</a></li>', None),
        ('<a href="#">Next</a><a href="/s/9">Next year will be better</a>', None),
    ],
)
def test_the_next_link(markup, following):
    assert page_of(markup).next_page(Profile(), None) == (following and f"https://news.example/search{following}")


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Showing 250,113 results for: 2020", 250_113),
        ("Showing 1–10 of 345 results", 345),
        ("Showing 10 results out of 77", 77),
        ("12.345 Treffer", 12_345),
        ("1\u202f204 résultats", 1204),
        ("Search results (58)", 58),
        ("10,000+ results", None),
        ("About 1,200 results", None),
        ("20 results per page", None),
        ("Results for 2020", None),
    ],
)
def test_the_announced_total(text, total):
    assert total_in(text) == total


@pytest.mark.parametrize(
    ("markup", "path", "near", "day"),
    [
        ('<time datetime="2020-05-03T23:00-05:00">x</time>', "/2019/01/01/a", None, "2020-05-03"),
        ("<span>Dec. 3</span>", "/2019/12/03/a", None, "2019-12-03"),
        ("<span>Dec. 3</span>", "/a", None, "2023-12-03"),
        ("<span>Dec. 30</span>", "/a", date(2021, 1, 2), "2020-12-30"),
        ("<span>Feb. 29</span>", "/a", date(2023, 3, 1), "2020-02-29"),
        ("<span>2 days ago</span>", "/a", None, "2024-03-08"),
        ("<small>By A. Writer, March 4, 2021</small>", "/a", None, "2021-03-04"),
        ("<p>The council first spoke of the matter on May 4, 1998, and has not stopped since.</p>", "/a", None, None),
        ("<span>May 4, 2098</span>", "/a", None, None),
    ],
)
def test_the_day_of_a_result(markup, path, near, day):
    dates = ItemDates(None, "en", datetime(2024, 3, 10, 12, tzinfo=UTC))
    found = dates.of(LexborHTMLParser(markup).body, f"https://news.example{path}", near)
    assert (found and found.isoformat()) == day
