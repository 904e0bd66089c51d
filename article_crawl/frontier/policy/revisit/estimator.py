"""Bayesian change rates. A visit shows only whether a page changed at least once since the last one."""

from base64 import b64decode, b64encode
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, pairwise
from math import exp, expm1, log, log10
from operator import mul
from typing import Any

from article_crawl.frontier.policy.revisit.plans import DAY, KINDS, RATES, UNDATED, YOUNG, History, scatter

_BELL = [exp(-(((log10(rate) + 1.5) / 1.5) ** 2) / 2) for rate in RATES]
FIRST_PRIOR = [height / sum(_BELL) for height in _BELL]
FIRST_PRIOR_PAGES = 5
VISITS_PER_REFIT = 300
HABIT_DAYS = 365.0  # how long a page keeps its rate on average, before it takes a new one from the prior
ARTICLE_MEMORY_DAYS = 3 / log(2)
ENTRANCE_ARTICLES_A_DAY = 0.2  # a seed or feed is never taken to be quite dead
NEGLIGIBLE = 1e-4

Belief = list[tuple[float, float]]  # (rate, probability)
# The age curve's buckets, in days. The first ends at 30 minutes, each further one at twice the age, and the last never.
STARTS = [0.0] + [2**bucket / 48 for bucket in range(17)]
WIDTHS = [end - start for start, end in pairwise(STARTS)]
FIRST_EVIDENCE = 2.0
MOST_EVIDENCE = 200.0  # so that the curve can still follow a site whose habits change
SLOWEST, FASTEST = 1e-4, 1e5
PAGES_PER_KIND = 128


class Estimator:
    def __init__(self, memory: dict[str, Any] | None) -> None:
        memory = memory or {}
        self.curve = AgeCurve(memory.get("curve"))
        self.sample = Sample(memory.get("sample"))
        self._priors: list[list[float]] = list(memory.get("priors") or [FIRST_PRIOR for _ in KINDS])
        self._visits: int = memory.get("visits", 0)
        self._latest: tuple[object, object, Belief] = (None, None, [])

    def snapshot(self) -> dict[str, Any]:
        return {
            "curve": self.curve.snapshot(),
            "sample": self.sample.snapshot(),
            "priors": list(self._priors),
            "visits": self._visits,
        }

    def belief(self, history: History) -> Belief:
        """The posterior of the page's rate. For a young page, the age curve multiplies that rate."""
        weights = list(map(mul, self._priors[history.kind], history.likelihoods))
        total = sum(weights)
        floor = total * NEGLIGIBLE
        return [(rate, weight / total) for rate, weight in zip(RATES, weights, strict=True) if weight > floor]

    def belief_over_rate(self, history: History) -> Belief:
        """The belief with each probability divided by its rate. The last answer is cached: a due page asks twice."""
        prior = self._priors[history.kind]
        if self._latest[0] is not prior or self._latest[1] is not history.likelihoods:
            terms = [(rate, weight / rate) for rate, weight in self.belief(history)]
            self._latest = (prior, history.likelihoods, terms)
        return self._latest[2]

    def change_rate(self, history: History, now: float) -> float:
        """Changes a day. The geometric mean, since visits cannot tell a fast page from a very fast one."""
        rate = exp(sum([weight * log(rate) for rate, weight in self.belief(history)]))
        return rate * self.curve.at(history.age(now))[0] if history.kind == YOUNG else rate

    def observe(self, history: History, now: float, changed: bool, new_articles: int) -> None:
        now = max(now, history.observed_at)
        days = exposure = max(now - history.observed_at, 1e-3) / DAY
        if history.kind == YOUNG:
            start, end = history.age(history.observed_at), history.age(now)
            exposure = max(self.curve.at(end)[1] - self.curve.at(start)[1], 1e-9)
            expected = -sum([weight * expm1(-rate * exposure) for rate, weight in self.belief(history)])
            self.curve.learn(start, end, expected, changed)

        # The page may have changed its habit since the last visit, in which case earlier visits say nothing.
        renewal = -expm1(-days / HABIT_DAYS)
        kept = (1 - renewal) / sum(map(mul, self._priors[history.kind], history.likelihoods))
        likelihoods = [
            (kept * earlier + renewal) * (-expm1(-rate * exposure) if changed else exp(-min(rate * exposure, 50)))
            for rate, earlier in zip(RATES, history.likelihoods, strict=True)
        ]
        highest = max(likelihoods)
        history.likelihoods = [likelihood / highest for likelihood in likelihoods]

        faded = -expm1(-days / ARTICLE_MEMORY_DAYS)
        # A listing shows only its latest links, so after a long gap they are not spread over all of it.
        rate = new_articles / (min(days, 1.0) if history.kind == UNDATED else days)
        history.articles = history.articles * (1 - faded) + rate * faded * ARTICLE_MEMORY_DAYS
        history.article_days = history.article_days * (1 - faded) + faded * ARTICLE_MEMORY_DAYS

        history.observed_at = now
        history.revisits = min(history.revisits + 1, 255)
        self._visits += 1
        if self._visits >= VISITS_PER_REFIT:
            self._visits = 0
            self._priors = [self._refitted_prior(kind) for kind in KINDS]

    def _refitted_prior(self, kind: int) -> list[float]:
        """One step of expectation-maximisation over the sample."""
        totals = {rate: FIRST_PRIOR_PAGES * weight for rate, weight in zip(RATES, FIRST_PRIOR, strict=True)}
        for history in self.sample.histories(kind):
            if history.revisits:
                for rate, weight in self.belief(history):
                    totals[rate] += weight
        pages = sum(totals.values())
        return [total / pages for total in totals.values()]


def article_rate(history: History) -> float:
    """New articles a day that the page's links lead to."""
    rate = history.articles / max(history.article_days, 1 / 24)
    return max(rate, ENTRANCE_ARTICLES_A_DAY) if history.is_entrance else rate


class AgeCurve:
    """How much faster an article changes while it is young: one curve, learned from all articles."""

    def __init__(self, memory: dict[str, list[float]] | None) -> None:
        if memory:
            self._speeds, self._evidence = list(memory["speeds"]), list(memory["evidence"])
        else:
            self._speeds = [361 / (1 + 12 * max(1.5 * start, 0.01)) for start in STARTS]
            self._evidence = [FIRST_EVIDENCE] * len(STARTS)
        self._integrate()

    def snapshot(self) -> dict[str, list[float]]:
        return {"speeds": list(self._speeds), "evidence": list(self._evidence)}

    def at(self, age: float) -> tuple[float, float]:
        """The speed at this age, and the exposure (speed times days) from publication up to it."""
        bucket = bisect_right(STARTS, age) - 1
        speed = self._speeds[bucket]
        return speed, self._exposures[bucket] + speed * (age - STARTS[bucket])

    def learn(self, start: float, end: float, expected: float, changed: bool) -> None:
        """One Newton step for each bucket between two ages, where `expected` was the chance of a change."""
        first, last = bisect_right(STARTS, start) - 1, bisect_right(STARTS, end) - 1
        edges = [start, *STARTS[first + 1 : last + 1], end]
        parts = [self._speeds[bucket] * (to - since) for bucket, (since, to) in enumerate(pairwise(edges), first)]
        total = sum(parts)
        if total <= 0:
            return
        for bucket, part in enumerate(parts, first):
            share = part / total
            evidence = min(self._evidence[bucket] + share * share * expected * (1 - expected), MOST_EVIDENCE)
            self._evidence[bucket] = evidence
            speed = self._speeds[bucket] * exp(share * (changed - expected) / evidence)
            self._speeds[bucket] = min(max(speed, SLOWEST), FASTEST)
        self._integrate()

    def _integrate(self) -> None:
        self._exposures = [0.0, *accumulate(speed * width for speed, width in zip(self._speeds, WIDTHS, strict=False))]


@lru_cache(maxsize=1024)  # adding a page to the sample ranks all its members
def _rank(page: int) -> float:
    return scatter(page * page + 1)  # unrelated to scatter(page), which times the first revisit


class Sample:
    """A bounded random sample of the collection, from which priors are learned and the price is first set.

    It keeps the pages of lowest rank, so membership does not depend on how often a page is visited.
    """

    def __init__(self, memory: dict[str, Any] | None) -> None:
        self.counts: list[int] = list(memory["counts"]) if memory else [0 for _ in KINDS]
        self._states: list[dict[int, bytes]] = [{} for _ in KINDS]
        self._highest_rank = [1.0 for _ in KINDS]
        for page, text in memory["pages"] if memory else ():
            state = b64decode(text)
            self.offer(page, History.unpack(state).kind, state)

    def __len__(self) -> int:
        return sum(map(len, self._states))

    def snapshot(self) -> dict[str, Any]:
        pages = [[page, b64encode(state).decode()] for states in self._states for page, state in states.items()]
        return {"counts": list(self.counts), "pages": pages}

    def offer(self, page: int, kind: int, state: bytes) -> None:
        states = self._states[kind]
        if page in states:
            states[page] = state
        elif _rank(page) <= self._highest_rank[kind]:
            states[page] = state
            if len(states) > PAGES_PER_KIND:
                del states[max(states, key=_rank)]
                self._highest_rank[kind] = max(map(_rank, states))

    def histories(self, kind: int) -> list[History]:
        return [History.unpack(state) for state in self._states[kind].values()]

    def weighted(self) -> list[tuple[History, float]]:
        """Each sampled page, with the share of the collection that it stands for."""
        sizes = [max(count, len(states)) for count, states in zip(self.counts, self._states, strict=True)]
        return [
            (history, sizes[kind] / sum(sizes) / len(self._states[kind]))
            for kind in KINDS
            for history in self.histories(kind)
        ]
