"""Run by `make proving-ground`."""

import requests

from tests.proving_ground.checks import HANDFUL, WholeSite, assert_changes_are_served, crawl_broken
from tests.proving_ground.mediawiki import MediaWiki


class TestMediaWiki(WholeSite):
    new_site = MediaWiki
    verdicts = ("complete", "unknown")
    shows_bylines = False
    headings = ("Background",)

    def other_urls(self, site):
        return [site.main_page]

    def test_a_handful_of_pages_is_rendered(self, crawled):
        assert crawled.renders <= HANDFUL


def test_an_article_fails(user):
    with MediaWiki(5) as site:
        crawl_broken(user, site, site.articles[2].url)


def test_the_site_can_be_changed():
    with MediaWiki(5) as site:
        assert_changes_are_served(site)
        query = {"action": "query", "format": "json", "list": "recentchanges", "rctype": "new|edit"}
        changes = requests.get(f"{site.url}/api.php", query).json()["query"]["recentchanges"]
        assert {change["title"] for change in changes} == {"Main Page", site.articles[0].title, site.articles[-1].title}
