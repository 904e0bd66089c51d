"""Bayesian change rates. A visit shows only whether a page changed at least once since the last one."""

from math import exp, expm1, log, log10
from operator import mul
from typing import Any

from article_crawl.frontier.policy.revisit.ageing import AgeCurve
from article_crawl.frontier.policy.revisit.plans import DAY, KINDS, RATES, UNDATED, YOUNG, History
from article_crawl.frontier.policy.revisit.sample import Sample

_BELL = [exp(-(((log10(rate) + 1.5) / 1.5) ** 2) / 2) for rate in RATES]
FIRST_PRIOR = [height / sum(_BELL) for height in _BELL]
FIRST_PRIOR_PAGES = 5
VISITS_PER_REFIT = 300
HABIT_DAYS = 365.0  # how long a page keeps its rate on average, before it takes a new one from the prior
ARTICLE_MEMORY_DAYS = 3 / log(2)
ENTRANCE_ARTICLES_A_DAY = 0.2  # a seed or feed is never taken to be quite dead
NEGLIGIBLE = 1e-4

Belief = list[tuple[float, float]]  # (rate, probability)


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
        """Each probability is divided by its rate. A due page is asked for this twice running."""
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
