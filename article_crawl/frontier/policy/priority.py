"""The order of a host's queue: a lower number is fetched sooner."""

from enum import IntEnum

from article_crawl.core import url_shapes
from article_crawl.core.records import ARTICLE_HINTS, Hint

_MINUTES = 2**27  # of dates within a band: from 1900 into the 22nd century
_YEAR_1900 = -2_208_988_800
_DAY = 86400


class Band(IntEnum):
    ROBOTS = 0
    START = 1  # seeds, feeds, top sitemaps and retries
    RULED = 2  # revisits
    PLANNED = 3
    ARTICLE = 4  # and the sitemaps of an index, so that a huge index does not hold up the first article
    PAGE = 5
    NEXT_PAGE = 6
    VARIANT = 7  # sorted, filtered or otherwise likely to repeat another page


ROBOTS = Band.ROBOTS * _MINUTES
START = Band.START * _MINUTES
REVISITS = range(Band.RULED * _MINUTES, Band.ARTICLE * _MINUTES)
FIRST_OTHER_PAGE = Band.PAGE * _MINUTES
LAST = 2**62
NEW_PAGES = range(Band.ARTICLE * _MINUTES, LAST // 2)  # but not those that were put last
_LEVEL = len(Band) * _MINUTES
_DEPTHS = 2**20
_OLDEST_ARTICLE = (Band.ARTICLE + 1) * _MINUTES - 1


def of_revisit(band: Band, turn: int) -> int:
    """First in, first out."""
    return band * _MINUTES + turn % _MINUTES


def share_floor(dice: int) -> int:
    """Revisits by rule, revisits by policy and new pages share a host, so that none can starve the others."""
    return (Band.RULED + dice % 3) * _MINUTES


def of_sitemap(modified: float | None, now: float) -> int:
    return _newest_first(now - _DAY if modified is None else modified, now)


def of_listed_page(path: str, listed_at: float | None, now: float) -> int:
    dated = url_shapes.date_in(path) if listed_at is None else listed_at
    return _newest_first(_YEAR_1900 if dated is None else dated, now)


def of_link(path: str, hints: Hint, depth: int, now: float) -> int:
    if hints in ARTICLE_HINTS:
        dated = url_shapes.date_in(path)
        # The nearer to the front page, the newer an undated article is likely to be.
        return _newest_first(now - depth * _DAY if dated is None else dated, now)
    if Hint.NEXT_PAGE in hints:
        return Band.NEXT_PAGE * _MINUTES + depth
    return (Band.VARIANT if "?" in path else Band.PAGE) * _MINUTES + depth


def of_tool(depth: int) -> int:
    return Band.VARIANT * _MINUTES + _DEPTHS + depth


def of_barren(tried: int, depth: int) -> int:
    """For a shape that has held few articles. The less it was tried the sooner it comes, as it may be misjudged."""
    return FIRST_OTHER_PAGE + (1 + tried.bit_length()) * _DEPTHS + min(depth, _DEPTHS - 1)


def is_article(priority: int) -> bool:
    return priority // _MINUTES % len(Band) == Band.ARTICLE


def is_variant(priority: int) -> bool:
    return priority // _MINUTES % len(Band) == Band.VARIANT


def level_by_level(priority: int, depth: int) -> int:
    """Under a depth limit, nearer pages go first, so that each page is reached by its shortest way."""
    return priority + depth * _LEVEL


def on_level_of(present: int, priority: int) -> int:
    return level_by_level(priority, present // _LEVEL)


def _newest_first(moment: float, now: float) -> int:
    """Within the band of articles."""
    seconds = int(moment if moment < now else now) - _YEAR_1900
    return _OLDEST_ARTICLE - seconds // 60 if seconds > 0 else _OLDEST_ARTICLE
