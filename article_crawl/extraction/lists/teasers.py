"""The headlines of a list in their order, with the dates beside them. A worker process runs this, under a window."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from article_crawl.extraction.lists.detection import article_link, base_of, headline_lists, parse_items
from article_crawl.extraction.lists.item_dates import ItemDates
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.reading import Download

_MOST_LISTS = 12


class Teaser(NamedTuple):
    url: str
    first: date | None = None  # the article was published from this day to the next field's, as far as they are known
    last: date | None = None
    is_main: bool = True  # it is in the page's largest list


def read_teasers(download: Download) -> tuple[Teaser, ...]:
    page = ParsedPage(download.body, download.url, download.content_type)
    base, dates = base_of(page.tree, download.url), ItemDates(None, page.language, datetime.now(UTC))
    lists = sorted(headline_lists(page.tree, download.url, base), key=lambda found: -found[1])[:_MOST_LISTS]
    found: dict[str, Teaser] = {}
    for number, (items, weight) in enumerate(lists):
        for teaser in _teasers([chain[0] for chain in items] if weight >= 1 else [], base, dates):
            found.setdefault(teaser.url, teaser._replace(is_main=number == 0))
    return tuple(found.values())


def read_batch_teasers(fragments: Sequence[str], base: str) -> tuple[Teaser, ...]:
    """Of the items that a growing list has loaded."""
    return tuple(_teasers(list(parse_items(fragments)), base, ItemDates(None, None, datetime.now(UTC))))


def _teasers(items: Sequence[LexborNode], base: str, dates: ItemDates) -> list[Teaser]:
    return [Teaser(url, *dates.bounds(item)) for item in items if (url := article_link(item, base, None))]
