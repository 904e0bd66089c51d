"""Run by `make proving-ground`."""

from functools import partial

import pytest

from tests.proving_ground.checks import WholeSite, assert_changes_are_served, crawl_broken
from tests.proving_ground.vue import BATCH, VueApp

COUNT = 2 * BATCH + 5  # each article costs a render


class TestHistoryRoutes(WholeSite):
    verdicts = ("complete", "unknown")
    new_site = staticmethod(partial(VueApp, COUNT, routes="history"))


class TestHashRoutes(WholeSite):
    verdicts = ("complete", "unknown")
    new_site = staticmethod(partial(VueApp, COUNT, routes="hash"))


class TestPrerenderedHeadlines(WholeSite):
    new_site = staticmethod(partial(VueApp, COUNT, routes="prerendered"))

    def test_the_renders_are_counted(self, site, crawled):
        """Or the limits on the other sites would hold for want of a count."""
        assert crawled.renders >= len(site.articles)


def test_load_more_fails(user):
    with VueApp(BATCH + 1, routes="history") as site:
        crawl_broken(user, site, site.batch_url(2))


@pytest.mark.parametrize("routes", ["hash", "prerendered"])
def test_a_body_fails(user, routes):
    with VueApp(4, routes=routes) as site:
        crawled = crawl_broken(user, site, site.body_url(site.articles[0]))
    assert sorted(record["url"] for record in crawled.records) == sorted(article.url for article in site.articles[1:])


def test_the_site_can_be_changed():
    with VueApp(4, routes="prerendered") as site:
        assert_changes_are_served(site, site.body_url)
