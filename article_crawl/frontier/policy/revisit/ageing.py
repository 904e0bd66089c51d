"""How much faster an article changes while it is young: one curve, learned from all articles."""

from bisect import bisect_right
from itertools import accumulate, pairwise
from math import exp

# In days. The first bucket ends at 30 minutes, each further one at twice the age, and the last never.
STARTS = [0.0] + [2**bucket / 48 for bucket in range(17)]
WIDTHS = [end - start for start, end in pairwise(STARTS)]
FIRST_EVIDENCE = 2.0
MOST_EVIDENCE = 200.0  # so that the curve can still follow a site whose habits change
SLOWEST, FASTEST = 1e-4, 1e5


class AgeCurve:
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
        """One Newton step for each bucket between two ages, given the probability that a change was given."""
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
