import asyncio

import pytest

from article_crawl.pipelines import grouping
from article_crawl.pipelines.grouping import LARGEST_GROUP, Batcher


@pytest.mark.parametrize(
    ("followed", "passed"),
    [([False], 1), ([True, True], 0), ([True, True, False, True], 3), ([True] * (LARGEST_GROUP + 1), LARGEST_GROUP)],
)
def test_pages_wait_for_one_that_follows_but_not_for_long(monkeypatch, followed, passed):
    monkeypatch.setattr(grouping, "LONGEST_WAIT_SECONDS", 0.02)

    async def arrive():
        gate, order = Batcher(), []

        async def page(number):
            await gate.pass_through(is_followed=followed[number])
            order.append(number)

        pages = asyncio.gather(*map(page, range(len(followed))))
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        assert len(order) == passed
        await pages
        assert order == list(range(len(followed)))

    asyncio.run(arrive())
