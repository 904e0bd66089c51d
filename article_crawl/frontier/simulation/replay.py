"""Plays the crawler's part: asks the planner what to fetch, and tells it only what a fetch would show."""

from collections import defaultdict, deque
from heapq import heappop, heappush
from itertools import count
from math import inf

from article_crawl.frontier.policy.revisit import Plan, Planner, Policy
from article_crawl.frontier.simulation.scoring import Result, Scorer, check_budget
from article_crawl.frontier.simulation.workloads import Workload

FETCHES_PER_TURN = 100
_Entry = tuple[float, int, Plan]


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
        self._scorer = Scorer(workload)
        # Future pages in order of appearance, by the page that will list them.
        self._coming: dict[int | None, deque[int]] = defaultdict(deque)
        for number, page in sorted(enumerate(self._pages), key=lambda numbered: numbered[1].appears):
            if page.appears > workload.start:
                self._coming[page.listed_on].append(number)

    def run(self) -> Result:
        planner, schedule, now = self._planner, self._schedule, self._workload.start
        # As in a real collection: the first crawl starts the plans, and the first recrawl fits them to the budget.
        for plan in [planner.start(number, now, self._pages[number].published) for number in self._scorer.stored()]:
            schedule.save(planner.replan(plan, now))
        arrivals = self._coming[None]
        while now < self._workload.end:
            self._find_new_pages(None, now)
            for plan in planner.take(schedule, now, FETCHES_PER_TURN):
                changed = self._scorer.fetch(plan.page, now)
                schedule.save(planner.visited(plan, now, changed, self._find_new_pages(plan.page, now)))
            turn = planner.next_turn(schedule, now)
            arrival = self._pages[arrivals[0]].appears if arrivals else inf
            now = max(now, min(inf if turn is None else turn, schedule.next_due(), arrival))
        return self._scorer.result()

    def _find_new_pages(self, listing: int | None, now: float) -> int:
        coming, found = self._coming.get(listing), 0
        while coming and self._pages[coming[0]].appears <= now:
            number = coming.popleft()
            if now < self._pages[number].unlisted_at:
                self._scorer.fetch(number, now)
                self._planner.spend(1, now)
                self._schedule.save(self._planner.start(number, now, self._pages[number].published))
                found += 1
        return found


class MemorySchedule:
    """The planner's queue, as two heaps. An entry whose plan was replaced is dropped when it reaches the top."""

    def __init__(self) -> None:
        self.plans: dict[int, Plan] = {}
        self._due: list[_Entry] = []
        self._ready: list[_Entry] = []
        self._order = count()

    def due(self, now: float, limit: int) -> list[Plan]:
        return self._first(self._due, now, limit)

    def ready(self, limit: int) -> list[Plan]:
        return self._first(self._ready, inf, limit)

    def next_due(self) -> float:
        return self._due[0][0] if self._first(self._due, inf, 1) else inf

    def save(self, plan: Plan) -> None:
        if self.plans.get(plan.page) is plan:
            return
        self.plans[plan.page] = plan
        if plan.due is not None:
            heappush(self._due, (plan.due, next(self._order), plan))
        elif plan.value is not None:
            heappush(self._ready, (-plan.value, next(self._order), plan))

    def _first(self, heap: list[_Entry], bound: float, limit: int) -> list[Plan]:
        found: list[_Entry] = []
        while heap and heap[0][0] <= bound and len(found) < limit:
            plan = heap[0][2]
            if self.plans[plan.page] is not plan:
                heappop(heap)
            elif limit == 1:
                return [plan]
            else:
                found.append(heappop(heap))
        for entry in found:
            heappush(heap, entry)
        return [plan for _, _, plan in found]
