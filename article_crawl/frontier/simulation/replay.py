"""Plays the crawler's part: asks the planner what to fetch, and tells it only what a fetch would show."""

from collections import defaultdict, deque
from math import inf

from article_crawl.frontier.policy.revisit import Planner, Policy
from article_crawl.frontier.simulation.ledger import Ledger, Result, check_budget
from article_crawl.frontier.simulation.schedule import MemorySchedule
from article_crawl.frontier.simulation.workloads import Workload

FETCHES_PER_TURN = 100


def simulate(workload: Workload, policy: str | Policy, budget: float) -> Result:
    """Pages that exist at the start are stored and current, at no cost. Nothing is known of their past."""
    check_budget(workload, budget)
    return _Replay(workload, Planner(policy, budget, 0, None, workload.start)).run()


class _Replay:
    def __init__(self, workload: Workload, planner: Planner) -> None:
        self._workload = workload
        self._pages = workload.pages
        self._planner = planner
        self._schedule = MemorySchedule()
        self._ledger = Ledger(workload)
        # Future pages in order of appearance, by the page that will list them.
        self._coming: dict[int | None, deque[int]] = defaultdict(deque)
        for number, page in sorted(enumerate(self._pages), key=lambda numbered: numbered[1].appears):
            if page.appears > workload.start:
                self._coming[page.listed_on].append(number)

    def run(self) -> Result:
        planner, schedule, now = self._planner, self._schedule, self._workload.start
        # As in a real collection: the first crawl starts the plans, and the first recrawl fits them to the budget.
        for plan in [planner.start(number, now, self._pages[number].published) for number in self._ledger.stored()]:
            schedule.save(planner.replan(plan, now))
        arrivals = self._coming[None]
        while now < self._workload.end:
            self._find_new_pages(None, now)
            for plan in planner.take(schedule, now, FETCHES_PER_TURN):
                changed = self._ledger.fetch(plan.page, now)
                schedule.save(planner.visited(plan, now, changed, self._find_new_pages(plan.page, now)))
            turn = planner.next_turn(schedule, now)
            arrival = self._pages[arrivals[0]].appears if arrivals else inf
            now = max(now, min(inf if turn is None else turn, schedule.next_due(), arrival))
        return self._ledger.result()

    def _find_new_pages(self, listing: int | None, now: float) -> int:
        coming, found = self._coming.get(listing), 0
        while coming and self._pages[coming[0]].appears <= now:
            number = coming.popleft()
            if now < self._pages[number].unlisted_at:
                self._ledger.fetch(number, now)
                self._planner.spend(1, now)
                self._schedule.save(self._planner.start(number, now, self._pages[number].published))
                found += 1
        return found
