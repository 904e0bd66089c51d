"""A yardstick: the best fixed intervals for someone who knows every page's true change rate."""

from bisect import bisect_right
from collections.abc import Callable
from math import exp, inf

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit.adaptive import freshness_gain
from article_crawl.frontier.policy.revisit.plans import DAY, scatter
from article_crawl.frontier.simulation.scoring import Result, Scorer, check_budget
from article_crawl.frontier.simulation.workloads import SimulatedPage, Workload


def oracle(workload: Workload, budget: float) -> Result:
    """For a trace, a page's true rate is its own average over the simulated time, which is hindsight."""
    check_budget(workload, budget)
    start, end = workload.start, workload.end
    if any(page.listed_on is not None for page in workload.pages):
        raise InputError("The oracle needs constant change rates, which news articles do not have.")
    pages = {number: page for number, page in enumerate(workload.pages) if page.appears < end}
    births = {number: max(page.appears, start) for number, page in pages.items()}
    rates = {number: _true_rate(page, births[number], end) for number, page in pages.items()}
    revisits = budget * (end - start) / DAY - sum(birth > start for birth in births.values())

    def is_affordable(log_price: float) -> bool:
        price = exp(log_price)
        return sum((end - births[number]) / _interval(rate, price) for number, rate in rates.items()) <= revisits

    price = exp(_lowest(is_affordable, -25, 25))
    scorer = Scorer(workload)
    for number, rate in rates.items():
        if births[number] > start:
            scorer.fetch(number, births[number])
        interval = _interval(rate, price)
        now = births[number] + interval * scatter(number)
        while now < end:
            scorer.fetch(number, now)
            now += interval
    return scorer.result()


def _true_rate(page: SimulatedPage, start: float, end: float) -> float:
    if page.true_rate is not None:
        return page.true_rate
    return (bisect_right(page.changes, end) - bisect_right(page.changes, start)) / (end - start) * DAY


def _interval(rate: float, price: float) -> float:
    """A page that never changes is never worth a fetch, and nor is one that changes too fast to keep fresh."""
    if not 0 < rate * price < 1:
        return inf
    return exp(_lowest(lambda changes: freshness_gain([(1, 1)], exp(changes)) >= rate * price, -20, 3)) / rate * DAY


def _lowest(holds: Callable[[float], bool], low: float, high: float) -> float:
    while high - low > 1e-3:
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
