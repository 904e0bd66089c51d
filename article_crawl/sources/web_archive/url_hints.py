"""What an archived URL suggests before its page is fetched."""

import math
import re
from enum import IntEnum

from article_crawl.core import url_shapes
from article_crawl.core.promises import is_home
from article_crawl.core.records import ARTICLE_HINTS, timestamp_of
from article_crawl.core.window import Window

DAY = 86400
EARLIER = 3 * DAY  # than its URL says, an article may be dated
LATER = 35 * DAY  # as the URL may name only the month
PROOFS = 10
MOST_DIRECTORIES = 200
_DISPROVED = -1
_LATER_PAGE = re.compile(r"[^\d][/_,-]\d\d?(?:/|\.s?html?)?$")


class Rank(IntEnum):
    """The numbers are stored."""

    LIKELY = 0
    LIKELY_VARIANT = 1  # a later page or another view, which goes after the article itself
    UNKNOWN = 2
    UNLIKELY = 3


def rank_of(path: str) -> Rank:
    if is_home(path) or url_shapes.is_listing(path) or url_shapes.is_calendar(path):
        return Rank.UNLIKELY
    if url_shapes.hints_for(path, "", False, "/") not in ARTICLE_HINTS:
        return Rank.UNKNOWN
    bare, _, query = path.partition("?")
    is_later = url_shapes.page_number(path) > 1 or _LATER_PAGE.search(path)
    return Rank.LIKELY_VARIANT if is_later or (query and rank_of(bare) is Rank.LIKELY) else Rank.LIKELY


class UrlDates:
    """A date in a URL rules an article out only in a directory where such dates have always been true."""

    def __init__(self, window: Window, proofs: dict[str, int]) -> None:
        first, last = window.first_day, window.last_day
        self._start = timestamp_of(first.isoformat()) if first else -math.inf
        self._end = timestamp_of(last.isoformat()) + DAY if last else math.inf
        self.proofs = proofs  # by directory

    def seems_outside(self, path: str) -> bool:
        named = url_shapes.date_in(path)
        return named is not None and (named + LATER < self._start or named - EARLIER > self._end)

    def is_outside(self, path: str) -> bool:
        return self.seems_outside(path) and self.proofs.get(url_shapes.directory_above(path), 0) >= PROOFS

    def learn(self, path: str, published: str) -> bool:
        """`published` is the page's own date. True if `proofs` has changed."""
        named, directory = url_shapes.date_in(path), url_shapes.directory_above(path)
        known = self.proofs.get(directory, 0)
        if named is None or known == _DISPROVED or (not known and len(self.proofs) >= MOST_DIRECTORIES):
            return False
        is_true = named - EARLIER <= timestamp_of(published[:10]) <= named + LATER
        self.proofs[directory] = min(known + 1, PROOFS) if is_true else _DISPROVED
        return self.proofs[directory] != known
