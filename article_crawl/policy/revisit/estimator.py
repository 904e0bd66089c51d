"""Bayesian change rates. A visit shows only whether a page changed at least once since the last one."""

from math import exp, expm1, log, log10
from typing import Any

from article_crawl.policy.revisit.ageing import AgeCurve
from article_crawl.policy.revisit.plans import DAY, KINDS, YOUNG, History
from article_crawl.policy.revisit.sample import Sample

RATES = [1e-4 * 2**step for step in range(22)]  # changes a day
_BELL = [exp(-(((log10(rate) + 1.5) / 1.5) ** 2) / 2) for rate in RATES]
FIRST_PRIOR = [height / sum(_BELL) for height in _BELL]
FIRST_PRIOR_PAGES = 5
VISITS_PER_REFIT = 300
CHANGE_MEMORY_DAYS = 180 / log(2)
ARTICLE_MEMORY_DAYS = 3 / log(2)
ENTRANCE_ARTICLES_A_DAY = 0.2  # a seed or feed is never taken to be quite dead
NEGLIGIBLE = -9.0  # the log of a probability, relative to the likeliest rate's

Belief = list[tuple[float, float]]  # (rate, probability)


class Estimator:
    def __init__(self, memory: dict[str, Any] | None) -> None:
        memory = memory or {}
        self.curve = AgeCurve(memory.get("curve"))
        self.sample = Sample(memory.get("sample"))
        self._log_priors: list[list[float]] = list(memory.get("priors") or [list(map(log, FIRST_PRIOR)) for _ in KINDS])
        self._visits: int = memory.get("visits", 0)

    def snapshot(self) -> dict[str, Any]:
        return {
            "curve": self.curve.snapshot(),
            "sample": self.sample.snapshot(),
            "priors": list(self._log_priors),
            "visits": self._visits,
        }

    def belief(self, history: History) -> Belief:
        """The posterior of the page's rate. For a young page, the age curve multiplies that rate."""
        quiet, changes = history.quiet_exposure, history.changes
        prior = zip(self._log_priors[history.kind], RATES, strict=True)
        if changes > 1e-3:
            typical = exp(history.log_exposure / changes)
            scores = [score - rate * quiet + changes * log(-expm1(-rate * typical)) for score, rate in prior]
        else:
            scores = [score - rate * quiet for score, rate in prior]
        floor = max(scores) + NEGLIGIBLE
        weights = [(rate, exp(score - floor)) for rate, score in zip(RATES, scores, strict=True) if score > floor]
        total = sum([weight for _, weight in weights])
        return [(rate, weight / total) for rate, weight in weights]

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

        kept = exp(-days / CHANGE_MEMORY_DAYS)
        history.changes = history.changes * kept + changed
        history.log_exposure = history.log_exposure * kept + (log(exposure) if changed else 0)
        history.quiet_exposure = history.quiet_exposure * kept + (0 if changed else exposure)

        faded = -expm1(-days / ARTICLE_MEMORY_DAYS)
        history.articles = history.articles * (1 - faded) + new_articles * faded * ARTICLE_MEMORY_DAYS / days
        history.article_days = history.article_days * (1 - faded) + faded * ARTICLE_MEMORY_DAYS

        history.observed_at = now
        history.revisits = min(history.revisits + 1, 255)
        self._visits += 1
        if self._visits >= VISITS_PER_REFIT:
            self._visits = 0
            self._log_priors = [self._refitted_prior(kind) for kind in KINDS]

    def _refitted_prior(self, kind: int) -> list[float]:
        """One step of expectation-maximisation over the sample."""
        totals = {rate: FIRST_PRIOR_PAGES * weight for rate, weight in zip(RATES, FIRST_PRIOR, strict=True)}
        for history in self.sample.histories(kind):
            if history.revisits:
                for rate, weight in self.belief(history):
                    totals[rate] += weight
        pages = sum(totals.values())
        return [log(total / pages) for total in totals.values()]


def article_rate(history: History) -> float:
    """New articles a day that the page's links lead to."""
    rate = history.articles / max(history.article_days, 1 / 24)
    return max(rate, ENTRANCE_ARTICLES_A_DAY) if history.is_entrance else rate
