"""What a simulation replays, and two made-up collections."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, log
from random import Random

from article_crawl.frontier.policy.revisit.plans import DAY, HOUR

LISTED_ARTICLES = 30


@dataclass(frozen=True, slots=True)
class SimulatedPage:
    appears: float
    changes: Sequence[float]  # in order
    published: float | None = None
    listed_on: int | None = None  # the position of the only page that links to it; None if it needs no finding
    unlisted_at: float = inf
    true_rate: float | None = None  # changes a day, where that is constant and known


@dataclass(frozen=True, slots=True)
class Workload:
    pages: Sequence[SimulatedPage]
    start: float
    end: float
    budget: float  # the usual one


def steady(seed: int) -> Workload:
    """2,000 undated pages in 20 groups, each changing at its own constant rate, for 180 days."""
    random, end = Random(seed), 180 * DAY
    groups = [random.gauss(0, 0.7) for _ in range(20)]
    rates = [10 ** min(max(-1 + groups[page % 20] + random.gauss(0, 0.7), -3), 1) for page in range(2000)]
    return Workload(
        [SimulatedPage(0, _poisson(random, rate / DAY, end), true_rate=rate) for rate in rates], 0, end, 400
    )


def news(seed: int) -> Workload:
    """Five undated front pages, 100 new articles a day and an archive of 10,000, for 120 days."""
    random, end = Random(seed), 120 * DAY
    shares = [1 / rank for rank in range(1, 6)]
    fronts, articles = [], []
    for front, share in enumerate(shares):
        times = _poisson(random, 100 * share / sum(shares) / DAY, end)
        fronts.append(SimulatedPage(0, sorted(times + _poisson(random, 144 / DAY, end))))
        for published, unlisted_at in zip(times, times[LISTED_ARTICLES:] + [inf] * LISTED_ARTICLES, strict=False):
            articles.append(SimulatedPage(published, _edits(random, published, end), published, front, unlisted_at))
    archive = [
        SimulatedPage(
            0, _poisson(random, random.lognormvariate(log(0.001), 1) / DAY, end), -random.uniform(30, 3650) * DAY
        )
        for _ in range(10_000)
    ]
    return Workload(fronts + archive + articles, 0, end, 1000)


WORKLOADS: dict[str, Callable[[int], Workload]] = {"steady": steady, "news": news}


def _edits(random: Random, published: float, end: float) -> list[float]:
    """By age a, an edited article has had the share 1 - (1 + a / 2 hours) ** -0.7 of its expected edits."""
    if random.random() < 0.4:
        return []
    shares = _poisson(random, random.lognormvariate(log(2), 1), 1.0)
    times = (published + 2 * HOUR * ((1 - share) ** (-1 / 0.7) - 1) for share in shares)
    return [time for time in times if time < end]


def _poisson(random: Random, rate: float, end: float) -> list[float]:
    times, time = [], 0.0
    while (time := time + random.expovariate(rate)) < end:
        times.append(time)
    return times
