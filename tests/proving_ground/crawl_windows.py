"""Half a year of real sites, without their APIs. Run by `make proving-ground`."""

from functools import partial

import pytest

from tests.proving_ground.checks import crawl
from tests.proving_ground.pelican import Pelican
from tests.proving_ground.wordpress import WordPress

SITES = {  # each with the most requests an article
    "wordpress": (partial(WordPress, api=False), 3.5),
    "wordpress with ids": (partial(WordPress, api=False, theme="twentytwentythree", permalinks=""), 3.5),
    "pelican": (Pelican, 5),
}


@pytest.mark.timeout(300)
@pytest.mark.parametrize("name", SITES)
def test_half_a_year_is_whole_for_few_requests(user, name):
    new_site, most = SITES[name]
    with new_site() as site:
        crawled = crawl(user, site, since="2023-01", until="2023-06")
    wanted = {each.url for each in site.articles if each.published.year == 2023 and each.published.month <= 6}
    print(f"{name}: {len(wanted)} articles, {crawled.requests} requests")
    assert wanted <= {record["url"] for record in crawled.records}
    assert crawled.requests <= most * len(wanted)
    assert crawled.verdict == ("unknown" if "ids" in name else "complete")  # it then has no sitemap
