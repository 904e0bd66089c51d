"""The one way that a page leaves the queue."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from article_crawl.collection import CollectionWriter
from article_crawl.core.records import Outcome
from article_crawl.frontier.admission import Admission
from article_crawl.frontier.policy import priority
from article_crawl.frontier.revisits import Revisits, Visit
from article_crawl.frontier.stats import RunStats
from article_crawl.store import Store
from article_crawl.store.pages import Page


class Attempt(NamedTuple):
    """How a page's stay in the queue ended."""

    page: int
    outcome: Outcome  # which need not become the page's, as a stored article outlasts a failure
    detail: str | None = None
    target: int | None = None


class Outcomes:
    """Takes pages out of the queue. `conclude` then plans their next visits and acts on the collection's changes."""

    def __init__(self, store: Store, admission: Admission, revisits: Revisits) -> None:
        self._store = store
        self._admission = admission
        self._revisits = revisits
        self._collection = CollectionWriter(store)
        self.stats = RunStats()
        self.outbox: list[int] = []  # committed pages whose records the feeds have yet to get
        self.on_attempt: Callable[[Attempt, float], None] | None = None

    def saved(self, page: Page, now: float) -> None:
        """The collection has given it its outcome."""
        self._leave_queue(page, Attempt(page.id, page.outcome), now)

    def as_it_was(self, page: Page, now: float, detail: str | None = None) -> None:
        self._store.fetches.save(page.id, detail=detail)
        self._end(page, Attempt(page.id, page.outcome), now)

    def removed(self, page: Page, now: float, *, detail: str, target: int | None = None) -> None:
        self._collection.remove(page, now, detail=detail, target=target)
        self._end(page, Attempt(page.id, Outcome.REMOVED, detail, target), now)

    def without_document(
        self, page: Page, outcome: Outcome, now: float, *, detail: str | None = None, target: int | None = None
    ) -> None:
        is_gone = outcome in (Outcome.NOT_FOUND, Outcome.REDIRECT)
        if is_gone and self._collection.duplicates.take_over_renamed(page, target):
            outcome = Outcome.REDIRECT
        elif page.outcome.has_document and (page.outcome.is_story or not is_gone):
            # A failure to see a page again says nothing against the stored one.
            self._store.fetches.save(page.id, detail=detail or outcome.meaning)
        else:
            self._store.pages.update(page.id, outcome=outcome)
            if detail or not outcome.is_skip:
                self._store.fetches.save(page.id, detail=detail, target=target)
        self._end(page, Attempt(page.id, outcome, detail, target), now)

    def send_to_feeds(self, page: int) -> None:
        self._store.database.unit.after_commit.append(partial(self._post, page))

    def note_visit(self, page: int, visit: Visit) -> None:
        if page in self._ended():  # and not back in the queue for another try
            self._ended()[page] = visit

    def conclude(self, now: float) -> None:
        pages, changes = self._store.pages, self._collection.conclude(now)
        for page_id in changes.wanted:
            self._admission.enqueue(pages.get(page_id), priority.START, now)
        for original, alias in changes.originals:
            self._admission.pick_too(pages.get(original), alias, now)
        for page_id, visit in self._ended().items():
            self._revisits.after(pages.get(page_id), visit, now)
        self._ended().clear()
        for page_id, news in changes.news.items():
            page = pages.get(page_id)
            if page.outcome is Outcome.ARTICLE:
                self._revisits.ensure(page, now)
                self.send_to_feeds(page.id)
            if page.outcome is Outcome.ARTICLE or not self._may_have_moved(page):
                self._store.database.unit.after_commit.append(partial(self.stats.articles.update, [news]))

    def _ended(self) -> dict[int, Visit | None]:
        return self._store.database.unit.value_of(self, dict)

    def _end(self, page: Page, attempt: Attempt, now: float) -> None:
        self._collection.duplicates.release(page.id, now)
        self._leave_queue(page, attempt, now)

    def _leave_queue(self, page: Page, attempt: Attempt, now: float) -> None:
        self._store.pages.update(page.id, priority=None)
        self._ended()[page.id] = None
        count = partial(self.stats.count, page.url, attempt.outcome, attempt.detail)
        self._store.database.unit.after_commit.append(count)
        if self.on_attempt:
            self.on_attempt(attempt, now)

    def _post(self, page: int) -> None:
        if page not in self.outbox:
            self.outbox.append(page)

    def _may_have_moved(self, page: Page) -> bool:
        """Whether a removed article redirects to a URL that may yet prove to be it."""
        target = self._store.fetches.get(page.id).target
        return target is not None and self._store.pages.get(target).is_pending
