"""Carries the outcomes of tasks from the pool's threads to the event loop."""

import asyncio
from collections import deque
from typing import Any

LONGEST_HOLD_SECONDS = 0.1


class Handover:
    """While tasks queue for the workers, outcomes cross in groups. Without such a backlog each crosses at once.

    The pages of a group stay together on their way: they share a sync of the archive, and each step finds its code
    still in the processor's caches.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self.expected = 0  # outcomes not yet delivered: of tasks that are queued, running or held
        self._held: deque[tuple[asyncio.Future[Any], Any, BaseException | None]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def expect(self) -> asyncio.Future[Any]:
        """A future for one task's outcome. Call `put` once for it, even if it has been cancelled."""
        self.expected += 1
        self._limit_hold()
        return asyncio.get_running_loop().create_future()

    def put(self, outcome: asyncio.Future[Any], result: Any = None, error: BaseException | None = None) -> None:
        """From any thread. Held outcomes cross when the queue is no longer than they are, so no worker runs dry."""
        self._held.append((outcome, result, error))
        queued = self.expected - len(self._held) - self._workers
        if queued <= len(self._held):
            outcome.get_loop().call_soon_threadsafe(self._deliver)

    def _deliver(self) -> None:
        while self._held:
            self.expected -= 1  # first, so that a `put` in between errs on the side of not holding
            outcome, result, error = self._held.popleft()
            if outcome.cancelled():
                continue
            if error:
                outcome.set_exception(error)
            else:
                outcome.set_result(result)
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._limit_hold()

    def _limit_hold(self) -> None:
        if self._timer is None and self.expected > self._workers:
            self._timer = asyncio.get_running_loop().call_later(LONGEST_HOLD_SECONDS, self._deliver)
