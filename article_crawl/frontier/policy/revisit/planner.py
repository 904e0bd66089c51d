"""Turns visits into plans, and plans into the next pages to fetch."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import count
from math import exp, inf, log
from typing import Any

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit.budget import LOG_PRICE_LIMIT, BudgetAccount
from article_crawl.frontier.policy.revisit.estimator import Estimator
from article_crawl.frontier.policy.revisit.plans import (
    DAY,
    HOUR,
    MINUTE,
    OLD,
    UNDATED,
    YOUNG,
    History,
    Plan,
    Schedule,
    scatter,
)
from article_crawl.frontier.policy.revisit.policies import Policy, load_policy, policy_name

YOUTH = 30 * DAY
DUE_PAGES_PER_CALL = 200
NEARLY_DUE = 0.95
LONGEST_RETRY = 30 * DAY
EXPLORING_SHARE = 0.5  # of the budget
EXPLORING_BACKOFF = 1.5
SMALL_CHANGE, SUDDEN_CHANGE = log(1.02), log(1.25)
PRICE_STEPS = 1024  # the grid on which the log price is searched, on each side of zero
PRICE_STEP = LOG_PRICE_LIMIT / PRICE_STEPS
GUESSES = 6  # secant steps in that search


class Planner:
    def __init__(
        self, policy: str | Policy, budget: float, pages: int, memory: dict[str, Any] | None, now: float
    ) -> None:
        if not 0 < budget < inf:
            raise InputError(f"The revisit budget must be a positive number of fetches a day, not {budget:g}.")
        self.budget = budget
        self._chosen_policy = policy
        self._name = policy_name(policy)
        self.restore(pages, memory, now)

    def restore(self, pages: int, memory: dict[str, Any] | None, now: float) -> None:
        """Takes up the state that `snapshot` returned, or starts afresh without one."""
        memory = memory or {}
        self.pages = pages
        self._estimator = Estimator(memory.get("estimator"))
        self._policy = load_policy(self._chosen_policy, self._estimator)
        self._account = BudgetAccount(**memory["account"]) if memory else BudgetAccount(now, max(self.budget / 24, 1.0))
        # The price suits this many visits per page and day, and was fitted to a sample of this size.
        self._priced_share: float = memory.get("priced_share", 0.0)
        self._priced_sample: int = memory.get("priced_sample", 0)
        if memory.get("policy") != self._name:
            self._priced_share, self._account.steered_at = 0.0, None

    def snapshot(self) -> dict[str, Any]:
        """What was learned across pages, and the state of the budget, as JSON values."""
        return {
            "policy": self._name,
            "account": asdict(self._account),
            "priced_share": self._priced_share,
            "priced_sample": self._priced_sample,
            "estimator": self._estimator.snapshot(),
        }

    def start(self, page: int, now: float, published: float | None, is_entrance: bool = False) -> Plan:
        """The plan after a page's first fetch. An entrance is a seed, feed or sitemap."""
        if published is None or is_entrance:
            history = History(UNDATED, now, is_entrance=is_entrance, articles=float(is_entrance))
        else:
            history = History(YOUNG if now - published < YOUTH else OLD, now, min(published, now))
        self.pages += 1
        self._estimator.sample.counts[history.kind] += 1
        return self._planned(page, now, 1.0, history)

    def visited(self, plan: Plan, now: float, changed: bool | None, new_articles: int = 0) -> Plan:
        """The plan after a later fetch. `changed` is None after an error."""
        history = History.of(plan)
        if changed is None:
            history.failures = min(history.failures + 1, 20)
        else:
            history.failures = 0
            self._estimator.observe(history, now, changed, new_articles)
            self._policy.record(history, now, changed, new_articles)
        self._unqueue(plan)
        return self._planned(plan.page, now, plan.importance, history)

    def replan(self, plan: Plan, now: float) -> Plan:
        """The plan with a new due time, after the policy, budget, importance or rules changed."""
        self._unqueue(plan)
        self._fit_price(SMALL_CHANGE)
        return self._planned(plan.page, plan.visited_at, plan.importance, History.of(plan))

    def change_rate(self, plan: Plan, now: float) -> float:
        """Estimated changes a day."""
        return self._estimator.change_rate(History.of(plan), now)

    def take(self, schedule: Schedule, now: float, limit: int) -> list[Plan]:
        """The pages to fetch now. None is handed out until all due pages have been valued; see next_turn."""
        account = self._account
        account.refill(self.budget, now)
        due = schedule.due(now, DUE_PAGES_PER_CALL)
        self._fit_price(SUDDEN_CHANGE)
        for plan in due:
            schedule.save(self._reconsidered(plan, now))
        if len(due) == DUE_PAGES_PER_CALL:
            return []
        account.steer(self.budget, self.pages, now)
        self._priced_share = self._share()

        wanted = min(limit, account.affordable())
        if wanted <= 0:
            return []
        taken = [Plan(p.page, p.visited_at, None, None, p.importance, p.state) for p in schedule.ready(wanted)]
        for plan in taken:
            schedule.save(plan)
        account.pay(len(taken), self.budget)
        account.waiting = max(account.waiting - wanted, 0) if len(taken) == wanted else 0
        return taken

    def next_turn(self, schedule: Schedule, now: float) -> float | None:
        """When take() has work next, or None if that only depends on future due times."""
        if schedule.due(now, 1):
            return now
        if not schedule.ready(1):
            return None
        self._account.refill(self.budget, now)
        return now + self._account.seconds_to_next_fetch(self.budget)

    def spend(self, fetches: int, now: float) -> None:
        """Charges the budget for fetches that take() did not hand out."""
        self._account.refill(self.budget, now)
        self._account.pay(fetches, self.budget)
        self._account.demand += fetches

    def _unqueue(self, plan: Plan) -> None:
        if plan.value is not None:
            self._account.waiting = max(self._account.waiting - 1, 0)

    def _planned(self, page: int, visited_at: float, importance: float, history: History) -> Plan:
        state = history.pack()
        self._estimator.sample.offer(page, history.kind, state)
        self._fit_price(SUDDEN_CHANGE)
        wait = self._wait(page, visited_at, importance, history)
        return Plan(page, visited_at, visited_at + wait, None, importance, state)

    def _reconsidered(self, plan: Plan, now: float) -> Plan:
        """A due plan, either postponed or made ready."""
        history = History.of(plan)
        wait = self._wait(plan.page, plan.visited_at, plan.importance, history)
        if now - plan.visited_at < NEARLY_DUE * wait:
            return Plan(plan.page, plan.visited_at, plan.visited_at + wait, None, plan.importance, plan.state)
        self._account.demand += 1
        self._account.waiting += 1
        value = plan.importance * self._policy.value(history, now) / 2**history.failures
        return Plan(plan.page, plan.visited_at, None, value, plan.importance, plan.state)

    def _wait(self, page: int, visited_at: float, importance: float, history: History) -> float:
        """Seconds from the last visit to the next."""
        wait = self._policy.wait(history, exp(self._account.log_price) / max(importance, 1e-9))
        if history.is_entrance:
            wait = min(wait, HOUR * EXPLORING_BACKOFF**history.revisits)
        elif history.kind == UNDATED:
            # Any undated page may be a listing, which only a few early looks can show.
            round_of_looks = max(self._estimator.sample.counts[UNDATED] / (EXPLORING_SHARE * self.budget) * DAY, HOUR)
            wait = min(wait, round_of_looks * EXPLORING_BACKOFF**history.revisits)
        if not history.revisits and history.kind != YOUNG and not history.is_entrance:
            # Pages that were fetched together must not come due together.
            wait = max(wait * scatter(page), min(wait, 30 * MINUTE))
        if history.failures:
            retry = min(min(wait, HOUR) * 2.0 ** (history.failures - 1), LONGEST_RETRY)
            return max(history.observed_at + wait - visited_at, retry)
        return wait

    def _share(self) -> float:
        return self.budget / max(self.pages, 1)

    def _fit_price(self, tolerance: float) -> None:
        """Sets the price from the sample at first, and after changes too sudden for steering to follow."""
        share, sampled = self._share(), len(self._estimator.sample)
        sudden = not self._priced_share or abs(log(share / self._priced_share)) > tolerance
        if self._account.steered_at is None or not self._priced_share:
            if not sudden and sampled <= 1.25 * self._priced_sample:
                return
            self._account.log_price = self._log_price_for(share)
        elif sudden:
            # Steering has corrected what the sample misses, such as a few front pages. Keep that correction.
            self._account.move_price(self._log_price_for(share) - self._log_price_for(self._priced_share))
        else:
            return
        self._priced_share, self._priced_sample = share, sampled

    def _log_price_for(self, share: float) -> float:
        """The price at which the average page asks for this many visits a day."""
        pages = self._estimator.sample.weighted()
        if not pages:
            return 0.0

        def excess(step: int) -> float:
            price = exp(step * PRICE_STEP)
            visits = sum(weight * DAY / self._policy.wait(history, price) for history, weight in pages)
            return log(visits / share) if visits else -LOG_PRICE_LIMIT

        start = round(self._account.log_price / PRICE_STEP)
        return (_last_positive(excess, start, -PRICE_STEPS, PRICE_STEPS) + 0.5) * PRICE_STEP


def _last_positive(falling: Callable[[int], float], start: int, low: int, high: int) -> int:
    """The last step at which `falling` is positive. Calls are costly, so it tries secant steps before bisecting."""
    step, slope = start, -PRICE_STEP / 2
    previous: tuple[int, float] | None = None
    for tries in count(1):
        step = min(max(step, low + 1), high - 1)
        value = falling(step)
        low, high = (step, high) if value > 0 else (low, step)
        if high - low == 1:
            break
        if previous:
            slope = (value - previous[1]) / (step - previous[0])
        previous = step, value
        step = round(step - value / slope) if slope < 0 and tries < GUESSES else (low + high) // 2
    return low
