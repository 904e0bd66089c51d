"""Run by `make proving-ground`."""

import pytest
import requests

from tests.proving_ground.checks import HANDFUL, WholeSite, assert_changes_are_served, crawl_broken
from tests.proving_ground.wordpress import WordPress


class TestWordPress(WholeSite):
    new_site = WordPress

    def test_a_handful_of_pages_is_rendered(self, crawled):
        assert crawled.renders <= HANDFUL


@pytest.fixture(scope="module")
def small():
    with WordPress(15) as site:
        yield site


def test_the_last_page_of_a_split_post_fails(small, user):
    crawl_broken(user, small, f"{small.split_articles[0].url}3/")


def test_the_site_can_be_changed_and_its_api_switched_off(small):
    assert_changes_are_served(small)
    posts = f"{small.url}/wp-json/wp/v2/posts"
    listed = requests.get(posts, {"per_page": 100, "order": "asc"}).json()
    assert [(post["link"], f"{post['date_gmt']}+00:00") for post in listed] == [
        (article.url, article.published.isoformat()) for article in small.articles
    ]
    small.switch_api(False)
    assert requests.get(posts).status_code == 401
    small.switch_api(True)
    assert requests.get(posts).status_code == 200
