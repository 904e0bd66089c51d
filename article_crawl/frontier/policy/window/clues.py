"""A clue is a span of days in which something says that a page was published. Each kind must earn its trust."""

import re
from calendar import monthrange
from datetime import date
from enum import IntEnum, StrEnum
from typing import NamedTuple

from article_crawl.core.window import Window

DAWN, DUSK = date.min.toordinal(), date.max.toordinal()  # open ends
PROOF = 3  # articles that must bear a kind out before anything is skipped on its word
ZONES = 1  # days by which two clocks may differ
WORST_ERROR = 45  # days; a kind that has erred by more says nothing about that side
_YEAR, _MONTH, _DAY = r"(?P<y>(?:18|19|20)\d\d)", r"(?P<m>1[0-2]|0?[1-9])", r"(?P<d>3[01]|[12]\d|0?[1-9])"
_PERIODS = [  # the most exact first
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/_.]{_MONTH}[-/_.]{_DAY}(?!\d)",
        rf"(?<!\d){_YEAR}/?(?P<m>1[0-2]|0[1-9])/?(?P<d>[0-3]\d)(?!\d)",
        rf"(?<!\d)(?=\d\d[-/_.]\d\d){_DAY}[-/_.]{_MONTH}[-/_.]{_YEAR}(?!\d)",
        rf"={_YEAR}&m[a-z]*={_MONTH}(?:&d[a-z]*={_DAY})?(?!\d)",
        rf"(?<!\d){_YEAR}[-/_.]{_MONTH}(?!\d)",
        rf"(?<!\d){_YEAR}(?P<m>1[0-2]|0[1-9])(?!\d)",
        rf"[/=]{_YEAR}(?:[/&]|$)|[-_/]{_YEAR.replace('<y>', '<x>')}\.xml",
    )
]
_SLUG_DAY = re.compile(r"/\d{4}/\d\d/\d\d?-[^\W\d]")  # /2024/03/10-best-beaches


class Kind(StrEnum):
    ADDRESS = "the date in its address"
    CALENDAR = "the date in the address of a list"
    SITEMAP_NAME = "the date in a sitemap's name"
    LASTMOD = "its lastmod"
    SITEMAP_LASTMOD = "a sitemap's lastmod"
    LISTED = "the date in a feed or list of the site"
    BESIDE = "the date beside its link"
    UPDATED = "the date of an update beside its link"


class Side(IntEnum):
    OLDER = -1
    WITHIN = 0  # at least in part
    NEWER = 1


class Span(NamedTuple):
    first: int = DAWN
    last: int = DUSK

    @classmethod
    def of(cls, window: Window) -> "Span":
        return cls((window.first_day or date.min).toordinal(), (window.last_day or date.max).toordinal())

    def side_of(self, window: "Span", slack: int = 0) -> Side:
        if self.last + slack < window.first:
            return Side.OLDER
        return Side.NEWER if self.first - slack > window.last else Side.WITHIN

    def points_into(self, window: "Span") -> bool:
        """Whether it is exact enough to make its page worth a fetch at once."""
        is_day = self.first == self.last
        return self.side_of(window, ZONES) is Side.WITHIN if is_day else self.joined(window) == window

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.first, other.first), max(self.last, other.last))


class Record(NamedTuple):
    """How a kind of clue has fared on a site."""

    checks: int = 0
    early: int = 0  # the most days by which an article has come before its clue
    late: int = 0

    @property
    def is_proven(self) -> bool:
        return self.checks >= PROOF

    @property
    def is_exact(self) -> bool:
        return self.is_proven and max(self.early, self.late) <= ZONES

    def after(self, clue: Span, published: int) -> "Record":
        early, late = max(self.early, clue.first - published), max(self.late, published - clue.last)
        return Record(self.checks + 1, early, late)

    def widen(self, clue: Span) -> Span:
        """What the clue is worth, given how far its kind has erred."""
        first = DAWN if self.early > WORST_ERROR else clue.first - _margin(self.early)
        return Span(first, DUSK if self.late > WORST_ERROR else clue.last + _margin(self.late))


def _margin(error: int) -> int:
    return ZONES if error <= ZONES else 2 * error


def is_spot_check(skips: int) -> bool:
    """The first page that a kind would skip is fetched all the same, and the 8th, the 64th and so on."""
    number = skips + 1
    return number.bit_count() == 1 and number.bit_length() % 3 == 1


def day_of(published: str) -> int:
    return date.fromisoformat(published[:10]).toordinal()


def period_in(path: str) -> Span | None:
    """The day, month or year that a path seems to name."""
    for pattern in _PERIODS:
        if found := pattern.search(path):
            parts = found.groupdict()
            year, month = int(parts["y"] or parts["x"]), int(parts.get("m") or 0)
            day = 0 if _SLUG_DAY.search(path) else int(parts.get("d") or 0)
            if day <= (days := monthrange(year, month or 12)[1]):
                first, last = date(year, month or 1, day or 1), date(year, month or 12, day or days)
                return Span(first.toordinal(), last.toordinal())
    return None
