"""What is stored for each page, and the queue that holds it."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from article_crawl.core.records import Plan as Plan

MINUTE = 60.0
HOUR = 3600.0
DAY = 86400.0

# Pages of one kind share a prior. A page is young if it was published shortly before its first fetch.
UNDATED, OLD, YOUNG = KINDS = range(3)
RATES = [1e-4 * 2**step for step in range(21)]  # the changes a day that a page may have
_LAYOUT = struct.Struct(f"<BddBB?I3f{len(RATES)}e")


class Schedule(Protocol):
    def due(self, now: float, limit: int) -> list[Plan]:
        """Plans whose due time has come, earliest first."""

    def ready(self, limit: int) -> list[Plan]:
        """Plans that have a value, highest first."""

    def save(self, plan: Plan) -> None: ...


@dataclass(slots=True)
class History:
    """A page's visits in constant space: Plan.state, unpacked."""

    kind: int
    observed_at: float  # the last visit that was no error
    published: float = 0.0  # unless the page is undated
    revisits: int = 0  # counted up to 255
    failures: int = 0  # in a row
    is_entrance: bool = False
    interval_owner: int = 0  # a checksum of the name of the policy that set the interval
    interval: float = 0.0
    articles: float = 0.0  # new articles that its links led to
    article_days: float = 0.0  # the days over which those articles appeared
    likelihoods: Sequence[float] = (1.0,) * len(RATES)  # of the visits, at each rate; the highest is 1

    @classmethod
    def unpack(cls, state: bytes) -> "History":
        values = _LAYOUT.unpack(state)
        fields: tuple[Any, ...] = (*values[: -len(RATES)], values[-len(RATES) :])
        return cls(*fields)

    @classmethod
    def of(cls, plan: Plan) -> "History":
        """When the clock is set back, a plan's own times are moved, and its state follows here."""
        history = cls.unpack(plan.state)
        history.observed_at = min(history.observed_at, plan.visited_at)
        return history

    def pack(self) -> bytes:
        return _LAYOUT.pack(
            self.kind,
            self.observed_at,
            self.published,
            self.revisits,
            self.failures,
            self.is_entrance,
            self.interval_owner,
            self.interval,
            self.articles,
            self.article_days,
            *self.likelihoods,
        )

    def age(self, now: float) -> float:
        """In days."""
        return max(now - self.published, 0.0) / DAY


def scatter(page: int) -> float:
    """A number in (0, 1] that is fixed for the page. Consecutive pages cover the range evenly."""
    return 1 - (page * 0x9E3779B97F4A7C15 % 2**64 >> 11) / 2**53
