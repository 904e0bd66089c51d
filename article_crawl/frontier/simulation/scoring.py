"""Knows when each page really changed, and scores the fetches against that."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit.plans import DAY, MINUTE
from article_crawl.frontier.simulation.workloads import Workload

MOST_FETCHES = 10_000_000


@dataclass(frozen=True, slots=True)
class Result:
    pages: int
    days: float
    freshness: float  # the share of existing pages whose stored copy is current, averaged over time
    fetches_per_day: float
    changes: int
    changes_caught: int  # fetches that found a new version
    articles: int  # pages that had to be found through a link
    articles_missed: int  # their link was gone before it was seen
    minutes_to_find: float | None  # the mean over those found


def check_budget(workload: Workload, budget: float) -> None:
    if not budget > 0:
        raise InputError(f"The budget must be a positive number of fetches a day, not {budget:g}.")
    fetches = budget * (workload.end - workload.start) / DAY
    if fetches > MOST_FETCHES:
        raise InputError(
            f"That is {fetches:,.0f} fetches, and a simulation takes at most {MOST_FETCHES:,}; "
            "lower the budget or shorten the time."
        )


class Scorer:
    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._stored_at = {
            number: workload.start for number, page in enumerate(workload.pages) if page.appears <= workload.start
        }
        self._stale_spells: list[tuple[float, float]] = []
        self._fetches = self._caught = 0
        self._delays: list[float] = []

    def stored(self) -> list[int]:
        return list(self._stored_at)

    def fetch(self, number: int, now: float) -> bool:
        """Whether the page differs from its stored copy."""
        page = self._workload.pages[number]
        stale_since = self._stale_since(number, now)
        if stale_since is not None:
            self._stale_spells.append((stale_since, now))
        changed = stale_since is not None and number in self._stored_at
        if number not in self._stored_at and page.listed_on is not None:
            self._delays.append(now - page.appears)
        self._stored_at[number] = now
        self._fetches += 1
        self._caught += changed
        return changed

    def result(self) -> Result:
        start, end = self._workload.start, self._workload.end
        pages = {number: page for number, page in enumerate(self._workload.pages) if page.appears < end}
        births = {number: max(page.appears, start) for number, page in pages.items()}
        articles = [number for number, page in pages.items() if page.listed_on is not None and page.appears > start]
        spells = list(self._stale_spells)
        spells += [(since, end) for number in pages if (since := self._stale_since(number, end)) is not None]
        return Result(
            pages=len(pages),
            days=(end - start) / DAY,
            freshness=_mean_freshness(list(births.values()), spells, end),
            fetches_per_day=self._fetches / (end - start) * DAY,
            changes=sum(
                bisect_right(page.changes, end) - bisect_right(page.changes, births[number])
                for number, page in pages.items()
            ),
            changes_caught=self._caught,
            articles=len(articles),
            articles_missed=sum(n not in self._stored_at and pages[n].unlisted_at <= end for n in articles),
            minutes_to_find=fmean(self._delays) / MINUTE if self._delays else None,
        )

    def _stale_since(self, number: int, now: float) -> float | None:
        page = self._workload.pages[number]
        if number not in self._stored_at:
            return page.appears
        unseen = bisect_right(page.changes, self._stored_at[number])
        return page.changes[unseen] if unseen < len(page.changes) and page.changes[unseen] <= now else None


def _mean_freshness(births: list[float], stale_spells: list[tuple[float, float]], end: float) -> float:
    """The number of pages grows, so the share of stale ones is integrated from each birth to the next."""
    births = sorted(births)
    totals = [0.0]  # the integral of 1 / pages, up to each birth
    for pages, (birth, following) in enumerate(pairwise(births), 1):
        totals.append(totals[-1] + (following - birth) / pages)

    def integral(moment: float) -> float:
        pages = bisect_right(births, moment)
        return totals[pages - 1] + (moment - births[pages - 1]) / pages

    return 1 - sum(integral(until) - integral(since) for since, until in stale_spells) / (end - births[0])
