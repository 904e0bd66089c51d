import pytest

from article_crawl.core import url_shapes
from article_crawl.core.records import Hint
from article_crawl.frontier.policy import priority

NOW = 1_750_000_000


@pytest.mark.parametrize(
    ("path", "anchor", "hints"),
    [
        ("/2024/05/14/pier", "", Hint.ARTICLE),
        ("/local/pier-to-be-repaired", "", Hint.ARTICLE),
        ("/article123456.html", "", Hint.ARTICLE),
        ("/?p=7", "", Hint.ARTICLE),
        ("/x", "Ferry pier to be repaired", Hint.ARTICLE),
        ("/x", "旧码头即将修复委员会谈计划", Hint.ARTICLE),
        ("/tag/war-in-the-north", "", Hint(0)),
        ("/f3a912345b", "", Hint(0)),
        ("/news/page/3", "", Hint.NEXT_PAGE),
        ("/2024/05/", "All the stories from May 2024", Hint.NEXT_PAGE),
        ("/events?month=5&year=2031", "", Hint.NEXT_PAGE),
    ],
)
def test_hints(path, anchor, hints):
    assert url_shapes.hints_for(path, anchor, False, "/news/page/2") == hints


@pytest.mark.parametrize(
    ("parent", "path", "is_article"),
    [
        ("/?p=7", "/?p=7&like=31", False),
        ("/2024/05/14/pier/", "/2024/05/14/pier/?share=email", False),
        ("/?p=7", "/?p=71", True),
        ("/news-from-the-coast/", "/news-from-the-coast/?id=7", True),
        ("/read", "/read?p=7", True),
    ],
)
def test_another_view_of_an_article_does_not_spend_the_budget_of_articles(parent, path, is_article):
    assert (Hint.ARTICLE in url_shapes.hints_for(path, "Reply", False, parent)) is is_article


def test_the_later_pages_of_an_article_are_next_pages_but_its_sortings_are_not():
    assert url_shapes.hints_for("/?p=7&page=3", "3", False, "/?p=7") == Hint.NEXT_PAGE
    assert url_shapes.hints_for("/?p=7&sort=new&page=3", "3", False, "/?p=7") == Hint(0)


def test_newer_articles_go_before_older_ones_and_all_before_other_pages():
    paths = ["/2025/06/01/a", "/2020/02/31/b", "/1851/09/18/c", "/sport", "/news/page/3", "/sport?sort=old"]
    ranks = [priority.of_link(path, url_shapes.hints_for(path, "", False, "/news/page/2"), 1, NOW) for path in paths]
    assert ranks == sorted(set(ranks))
    assert ranks[0] > priority.START


@pytest.mark.parametrize(
    ("path", "endless"),
    [
        ("/a/b/a/b/a/b/", True),
        ("/x?" + "&".join(["sort=up"] * 6), True),
        ("/" + "x" * 2001, True),
        ("/11/11/11/armistice", False),
        ("/news/world/news/story", False),
    ],
)
def test_paths_that_feed_on_themselves(path, endless):
    assert url_shapes.is_endless(path) is endless


@pytest.mark.parametrize(
    ("path", "anchor", "is_named"),
    [
        ("/wiki/Pier", "Pier", True),
        ("/wiki/Alte_F%C3%A4hre_(Schiff)", "Alte Fähre (Schiff)", True),
        ("/index.php?title=Old_pier", "Old pier", True),
        ("/doku.php?id=harbour:old_pier", "Old Pier", True),
        ("/old-pier.html", "Old pier", True),
        ("/wiki/Old_pier", "pier", False),
        ("/news/page/3", "3", False),
        ("/news?page=3&colour=red", "red", False),
    ],
)
def test_a_link_that_spells_out_its_address(path, anchor, is_named):
    assert url_shapes.is_named_by(path, anchor) is is_named
