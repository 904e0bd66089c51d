"""The planner's queue, in memory."""

from heapq import heappop, heappush
from itertools import count
from math import inf

from article_crawl.frontier.policy.revisit import Plan

_Entry = tuple[float, int, Plan]


class MemorySchedule:
    """Two heaps. An entry whose plan has since been replaced is dropped when it reaches the top."""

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
