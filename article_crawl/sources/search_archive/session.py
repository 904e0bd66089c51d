"""What the searches of one run share: the crawl's client and browser, and the queue that takes their results."""

from collections.abc import Callable, Sequence
from typing import Any

from article_crawl.extraction.lists.teasers import Teaser
from article_crawl.frontier.jobs import JobQueue
from article_crawl.frontier.scheduler import FrontierScheduler
from article_crawl.sources.lists.session import ListSession
from article_crawl.store.jobs import Job


class SearchSession(ListSession):
    def __init__(self, scheduler: FrontierScheduler) -> None:
        super().__init__(scheduler)
        self._scheduler = scheduler
        self.store = scheduler.backend.store
        self.shown = 0  # results, since the browser started

    @property
    def is_browser_worn(self) -> bool:
        return self.shown >= self.config.search_restart_results

    def pick(self, job: Job, results: Sequence[Teaser], state_after: Callable[[list[bool]], Any]) -> None:
        """Queues results, and saves the search's state with them. `state_after` is told which of them are new."""
        backend, state = self._scheduler.backend, None

        def pick(now: float) -> None:
            nonlocal state
            backend.membership.require_lead()
            are_new = JobQueue(self.store, backend.admission).pick(job, [each.url for each in results], now)
            backend.outcomes.window.note_results(results, now)
            state = state or state_after(are_new)  # once, even if the transaction runs again
            self.store.jobs.save_state(job.id, state)

        self._scheduler.transact(pick)

    def restart(self, job: Job) -> None:
        def restart(now: float) -> None:
            self._scheduler.backend.membership.require_lead()
            self.store.jobs.clear(job.id)

        self._scheduler.transact(restart)
