"""Whether the pages of a sequence run in the order of their dates. A point is a page whose day is known."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from article_crawl.core import url_shapes
from article_crawl.frontier.policy.window.clues import DAWN, DUSK, ZONES

FEWEST_POINTS = 8
MOST_STRAYS = 0.2  # of the points
JITTER = 14  # days that a page may lie out of order, as a draft does that was published later. Beyond, it is a stray.
_ID = re.compile(r"[?&][\w-]+=(\d{1,12})(?:&|$)|/[a-z]{0,3}(\d{1,12})(?=[/_.,-]|$)|[_,-][a-z]{0,3}(\d{1,12})(?=/?$|\.)")
_YEAR_IN_SLUG = re.compile(r"(?:19|20)\d\d")


class Order(NamedTuple):
    direction: int = 0  # 1 for the oldest first, -1 for the newest first, 0 if there is no order
    slack: int = ZONES  # days by which a page may differ from what its neighbours suggest
    strays: int = 0  # such as pinned and backdated posts


def order_of(days: Sequence[int]) -> Order:
    """Of the points, by position."""
    if len(days) < FEWEST_POINTS:
        return Order()
    rising, falling = _errors(days), _errors(days[::-1])
    errors = min(rising, falling, key=len)
    strays = sum(error > JITTER for error in errors)
    # Pages of a few days lie near any order, so most must be in place exactly.
    is_ordered = strays <= MOST_STRAYS * len(days) and len(errors) <= 2 * MOST_STRAYS * len(days)
    middle = sorted(days)[len(days) // 5 : -(len(days) // 5)]
    jitter = max((error for error in errors if error <= JITTER), default=0)
    if len(rising) == len(falling) or not is_ordered or middle[-1] - middle[0] <= 2 * jitter:
        return Order()
    return Order(1 if errors is rising else -1, ZONES + 2 * jitter, strays)


def _errors(days: Sequence[int]) -> list[int]:
    """For each point outside the longest run that never gets older, by how many days it misses its place there."""
    ends: list[int] = []  # for each length, the point that ends the best run of it
    before: list[int] = []
    for index, day in enumerate(days):
        length = bisect_right(ends, day, key=days.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    errors, upper, index = [], len(days), ends[-1]
    while True:
        low, high = days[index] if index >= 0 else DAWN, days[upper] if upper < len(days) else DUSK
        errors += [max(low - day, day - high) for day in days[index + 1 : upper]]
        if index < 0:
            return errors
        upper, index = index, before[index]


def id_in(path: str) -> tuple[str, int] | None:
    """A name for the addresses that are numbered alike, and this one's number."""
    found = max(_ID.finditer(path), key=lambda each: len(each[each.lastindex or 0]), default=None)
    if found is None:
        return None
    number = found[found.lastindex or 0]
    if "-" in found[0] + path[found.end() : found.end() + 1] and _YEAR_IN_SLUG.fullmatch(number):
        return None
    key = found[0][1:].partition("=")[0] if found[1] else found.lastindex
    return f"{url_shapes.directory_above(path)} {key}"[: url_shapes.LONGEST_DIRECTORY], int(number)
