"""Run by `make proving-ground`."""

from datetime import UTC, datetime

import pytest

from article_crawl.core.records import Outcome
from tests.proving_ground.checks import (
    HANDFUL,
    WholeSite,
    assert_a_recrawl_is_cheap_and_whole,
    assert_same_articles,
    crawl,
    crawl_broken,
)
from tests.proving_ground.wordpress import WordPress

LONG_AGO = datetime(2022, 6, 1, 12, tzinfo=UTC)


class TestWordPress(WholeSite):
    new_site = WordPress

    def test_a_handful_of_pages_is_rendered(self, crawled):
        assert crawled.renders <= HANDFUL

    def test_lists_are_only_sampled(self, crawled):
        assert crawled.requests <= 375

    def test_the_api_alone_gives_the_same_articles(self, site, crawled, user):
        by_api = crawl(user, site, via="api")
        print(f"via=api: {by_api.requests} requests")
        assert by_api.requests <= 12
        assert by_api.verdict == "complete"
        assert_same_articles(by_api.records, crawled.records)

    def test_half_a_year(self, site, user):
        wanted = {each.url for each in site.articles if "2023-03" <= f"{each.published:%Y-%m}" <= "2023-08"}
        crawled = crawl(user, site, since="2023-03", until="2023-08")
        print(f"half a year: {len(wanted)} articles, {crawled.requests} requests")
        assert wanted <= {record["url"] for record in crawled.records}
        assert crawled.requests <= 1.7 * len(wanted)
        assert crawled.verdict == "complete"

    @pytest.mark.usefixtures("crawled")
    def test_a_recrawl(self, site, collector):
        """It comes last, as it changes the site."""
        assert_a_recrawl_is_cheap_and_whole(collector, site)


def test_custom_types_a_password_and_a_change_of_ways(user):
    with WordPress(4) as site:
        review, locked = site.add(LONG_AGO, type="review"), site.add(LONG_AGO, password="secret")
        by_api = {record["url"]: record for record in crawl(user, site, via="api").records}
        assert by_api.keys() == {article.url for article in site.articles}
        assert by_api[review.url]["text"].splitlines() == review.paragraphs
        assert [url for url, record in by_api.items() if record["is_partial"]] == [locked.url]
        stored = user.articles()
        user.run("reextract")
        assert user.articles() == stored

        letter, before = site.add(LONG_AGO, type="letter"), len(site.log)
        user.crawl(site.url, via="pages", settings={"RENDER": "never"})
        assert letter.url in user.article_urls()
        user.recrawl("-a", "all=1", settings={"RENDER": "never"})
        assert not [entry.path for entry in site.log[before:] if "wp-json" in entry.path]
        assert not user.sql("SELECT * FROM pages WHERE outcome = ?", Outcome.REDUNDANT)
        assert {record["version"] for record in user.articles()} == {1}


def test_the_api_is_off_and_the_last_page_of_a_split_post_fails(user):
    with WordPress(15, api=False) as site:
        crawled = crawl_broken(user, site, f"{site.split_articles[0].url}3/")
        assert [entry.status for entry in site.log if "wp-json" in entry.path] == [401]
        assert {record["url"] for record in crawled.records} == {article.url for article in site.articles}
