"""The pages whose records the feeds and the user's pipelines are to get."""

from functools import partial

from article_crawl.store import Store
from article_crawl.store.unit_of_work import Staged

SUSPECT_SECONDS = 3600  # for a wall to show itself on other URLs
COPY_SECONDS = 600  # for the same article to turn up under a plainer URL
AT_ONCE = 200


class Outbox:
    """An article that may yet be withdrawn or change its URL is held in the database, until the run has nothing else
    to do or its time is up. All but `take` need a transaction.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ready: dict[int, None] = {}
        self._held_until: Staged[float | None] = Staged(store.database, 0.0)  # an earlier run may have left some
        self.holds_copies = False

    @property
    def held_until(self) -> float | None:
        """When the first held article is due, or sooner. None if there is none."""
        return self._held_until.value

    @property
    def is_empty(self) -> bool:
        return not self._ready

    def post(self, page: int) -> None:
        self._store.database.unit.after_commit.append(partial(self._ready.setdefault, page))

    def hold(self, page: int, until: float) -> None:
        self._store.held.add(page, until)
        self._held_until.set(until if self.held_until is None else min(until, self.held_until))

    def release(self, before: float) -> None:
        """Posts a bounded number of the articles that are held until that time."""
        if self.held_until is not None and self.held_until <= before:
            for page in self._store.held.take(before, AT_ONCE):
                self.post(page)
            self._held_until.set(self._store.held.next_due())

    def clock_set_back(self) -> None:
        self._held_until.set(0.0)

    def take(self, among: set[int] | None = None) -> list[int]:
        """Committed pages, each once. One that has lost its text since is left out."""
        pages = [page for page in self._ready if among is None or page in among]
        for page in pages:
            del self._ready[page]
        return [page for page in pages if self._store.pages.get(page).outcome.has_document]
