"""The pure rules of a window of time, and the dates that a list shows."""

from datetime import date
from random import Random

import pytest

from article_crawl.core.records import Link
from article_crawl.extraction.lists.teasers import read_batch_teasers
from article_crawl.frontier.policy.window.clues import DAWN, Record, Span, is_spot_check, period_in
from article_crawl.frontier.policy.window.order import Order, id_in, order_of
from article_crawl.frontier.policy.window.paging import paging_of

SITE = "http://a.example"
MARCH, JUNE = date(2023, 3, 5), date(2024, 6, 7)


@pytest.mark.parametrize(
    ("path", "days"),
    [
        ("/2024/03/05/pier", "2024-03-05 2024-03-05"),
        ("/news/pier-20240305.html", "2024-03-05 2024-03-05"),
        ("/05-03-2024/pier", "2024-03-05 2024-03-05"),
        ("/2024/02/10-best-piers", "2024-02-01 2024-02-29"),
        ("/sitemap.xml?yyyy=2024&mm=03", "2024-03-01 2024-03-31"),
        ("/?m=202403", "2024-03-01 2024-03-31"),
        ("/sitemap-2024.xml", "2024-01-01 2024-12-31"),
        ("/2024/pier", "2024-01-01 2024-12-31"),
        ("/the-budget-for-2024", None),
        ("/story/120240305", None),
    ],
)
def test_the_period_in_a_path(path, days):
    span = period_in(path)
    assert (span and " ".join(str(date.fromordinal(day)) for day in span)) == days


def test_a_kind_of_clue_is_widened_by_its_errors_and_only_on_their_side():
    clue = Span(1000, 1000)
    assert Record().after(clue, 999).widen(clue) == (999, 1001)
    assert Record().after(clue, 1005).widen(clue) == (999, 1010)
    assert Record().after(clue, 700).after(clue, 1000).widen(clue) == (DAWN, 1001)
    assert [skips + 1 for skips in range(600) if is_spot_check(skips)] == [1, 8, 64, 512]


def test_an_order_takes_enough_points_and_bears_few_strays():
    days = list(range(1000, 1400, 20))
    assert order_of(days) == Order(1, 1, 0)
    assert order_of([5, *days[::-1]]) == Order(-1, 1, 1)
    assert order_of([*days[:5], days[4] - 3, *days[5:]]) == Order(1, 7, 0)
    shuffled = [Random(seed).sample(days, len(days)) for seed in range(200)]
    for unordered in (days[:7], [1000] * 20, days[::2] + days[1::2], *shuffled):
        assert not order_of(unordered).direction


def test_ids_are_told_from_years():
    paths = ["/?p=12", "/news/4711-pier", "/news/pier-4711.html", "/outlook-2024", "/pier"]
    assert [(found := id_in(path)) and found[1] for path in paths] == [12, 4711, 4711, None, None]


@pytest.mark.parametrize(
    ("own", "links", "seventh"),
    [
        ("/", {"/page/2/": "2", "/page/30/": "30"}, "/page/7/"),
        ("/tag/pier.html", {"/tag/pier2.html": "»"}, "/tag/pier7.html"),
        ("/?cat=3", {"/?cat=3&paged=2": "Older posts", "/?cat=4": "Sport"}, "/?cat=3&paged=7"),
        ("/nieuws", {"/nieuws?start=20": "Verder"}, "/nieuws?start=140"),
        ("/s/4", {"/s/3": "Nowsze", "/s/5": "Starsze"}, "/s/7"),
        ("/", {"/rubrik/2": "Sport", "/rubrik/3": "Kultur"}, None),
        ("/2024/03/", {"/2024/04/": "Next"}, None),
    ],
)
def test_how_a_list_numbers_its_pages(own, links, seventh):
    found = paging_of(SITE + own, [Link(SITE + path, text) for path, text in links.items()], 20)
    assert (found and found[0].url_of(7).removeprefix(SITE)) == seventh


@pytest.mark.parametrize(
    ("markup", "bounds"),
    [
        ('<time datetime="2023-03-05T10:00:00+01:00">Sunday</time>', (MARCH, MARCH)),
        ('<time class="published updated" datetime="2023-03-05"></time>', (MARCH, MARCH)),
        ('<time datetime="2023-03-05"></time><time class="updated" datetime="2024-06-07"></time>', (MARCH, MARCH)),
        ('<p>Aktualisiert am <time datetime="2024-06-07">Freitag</time></p>', (None, JUNE)),
        ("<span>Mis à jour le 7 juin 2024</span>", (None, JUNE)),
        ("<span>5 March 2023</span><span>7 June 2024</span>", (MARCH, JUNE)),
        ("<span>2 years ago</span><span>March 5</span>", (None, None)),
    ],
)
def test_the_dates_beside_a_link(markup, bounds):
    (teaser,) = read_batch_teasers([f"<li><h2><a href=/a>The vote of 1 May 2020</a></h2>{markup}</li>"], SITE + "/")
    assert (teaser.first, teaser.last) == bounds
