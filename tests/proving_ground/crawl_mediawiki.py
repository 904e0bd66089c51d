"""Run by `make proving-ground`."""

import pytest

from tests.proving_ground.checks import (
    HANDFUL,
    WholeSite,
    assert_a_recrawl_is_cheap_and_whole,
    assert_same_articles,
    crawl,
    crawl_broken,
)
from tests.proving_ground.mediawiki import MediaWiki


class TestMediaWiki(WholeSite):
    new_site = MediaWiki
    shows_bylines = False
    headings = ("Background",)

    def other_urls(self, site):
        return [site.main_page]

    def test_a_handful_of_pages_is_rendered(self, crawled):
        assert crawled.renders <= HANDFUL

    def test_the_api_alone_gives_the_same_articles_of_a_year(self, site, crawled, user):
        wanted = {each.url: each for each in site.articles if each.published.year == 2023}
        by_api = crawl(user, site, via="api", since="2023", until="2023")
        assert not [entry for entry in site.log[-by_api.requests :] if site.url + entry.path in wanted]
        records = [record for record in by_api.records if record["url"] != site.main_page]
        assert {record["url"]: record["published"] for record in records} == {
            url: article.published.isoformat() for url, article in wanted.items()
        }
        of_pages = [record for record in crawled.records if record["url"] in wanted]
        assert_same_articles(*([each | {"published": None} for each in both] for both in (records, of_pages)))

    @pytest.mark.usefixtures("crawled")
    def test_a_recrawl(self, site, collector):
        """It comes last, as it changes the site."""
        assert_a_recrawl_is_cheap_and_whole(collector, site)


def test_an_article_fails_in_a_crawl_without_the_api(user):
    with MediaWiki(5) as site:
        broken = site.articles[2]
        crawled = crawl_broken(user, site, broken.url, via="pages")
        urls = {record["url"] for record in crawled.records} - {site.main_page}
        assert urls == {article.url for article in site.articles if article is not broken}
        assert not [entry for entry in site.log if "action=query" in entry.path]
