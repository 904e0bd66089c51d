"""A bounded random sample of the collection, from which priors are learned and the price is first set."""

from base64 import b64decode, b64encode
from functools import lru_cache
from typing import Any

from article_crawl.frontier.policy.revisit.plans import KINDS, History, scatter

PAGES_PER_KIND = 128


@lru_cache(maxsize=1024)  # each newcomer has all members compared
def _rank(page: int) -> float:
    return scatter(page * page + 1)  # unrelated to scatter(page), which times the first revisit


class Sample:
    """Keeps the pages of lowest rank, so membership does not depend on how often a page is visited."""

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
