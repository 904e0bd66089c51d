import re

import pytest
import requests

from tests.proving_ground.checks import WholeSite, assert_changes_are_served, crawl, crawl_broken
from tests.proving_ground.pelican import Pelican
from tests.support.shells import processes_of


class TestPelican(WholeSite):
    new_site = Pelican

    def test_nothing_is_rendered(self, crawled):
        assert crawled.renders == 0

    def test_a_budget_goes_to_articles_although_lists_are_newest_in_the_sitemap(self, site, user):
        urls = {article.url for article in site.articles}
        entries = re.findall(r"<loc>(.*)</loc>\s*<lastmod>(.*)</lastmod>", requests.get(f"{site.url}/sitemap.xml").text)
        assert urls.isdisjoint(url for url, _ in sorted(entries, key=lambda entry: entry[1])[-50:])
        crawled = crawl(user, site, max_pages=50)
        assert len(urls & {record["url"] for record in crawled.records}) >= 40
        assert crawled.verdict == "incomplete"


@pytest.fixture
def small():
    with Pelican(8) as site:
        yield site


def test_an_article_fails_and_no_browser_starts(small, user):
    programs, answer = set(), small.server.app

    def watched(request):
        programs.update(process.exe() for process in processes_of(user))
        return answer(request)

    small.server.app = watched
    assert len(crawl_broken(user, small, small.articles[3].url).records) == 7
    assert programs
    assert [program for program in programs if "python" not in program.rpartition("/")[2]] == []


def test_the_sitemap_fails(small, user):
    crawl_broken(user, small, "/sitemap.xml")


def test_the_site_can_be_changed(small):
    assert_changes_are_served(small)
