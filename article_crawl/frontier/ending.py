"""The one way that a page leaves the queue, and what the run has done so far."""

from collections.abc import Callable
from typing import NamedTuple

from article_crawl.analysis.summary import Work
from article_crawl.core.records import Outcome, Problem, Record
from article_crawl.frontier.admission import Admission
from article_crawl.frontier.duplicates import Duplicates
from article_crawl.frontier.policy import priority
from article_crawl.frontier.revisits import Revisits, Visit
from article_crawl.store import Store
from article_crawl.store.pages import Page

SHOWN_FAILURES = 5


class End(NamedTuple):
    page: int
    outcome: Outcome  # of this try, which need not be the page's
    detail: str | None = None
    target: int | None = None


class Ending:
    def __init__(self, store: Store, admission: Admission, duplicates: Duplicates, revisits: Revisits) -> None:
        self._store = store
        self._admission = admission
        self._revisits = revisits
        self.duplicates = duplicates
        self.work = Work()
        self.on_end: Callable[[End, float], None] | None = None
        # Of the open transaction:
        self._ended: dict[int, Visit | None] = {}
        self._news: dict[int, str] = {}  # by page: a key of Work.articles
        self._handed_on: dict[int, None] = {}
        store.database.after_rollback.append(self._forget)
        store.database.undo_too(self.work.outcomes, self.work.articles, self.work.failures)

    def with_document(self, page: Page, is_edited: bool, now: float) -> None:
        # It has just answered, so whatever it was taken for is open again.
        fresh = page if page.outcome is Outcome.ARTICLE else page._replace(outcome=Outcome.WAITING)
        new = self.duplicates.classify(fresh, now)
        self._note_new(new)
        if page.outcome is Outcome.REMOVED:
            self._news[page.id] = "restored"
        elif new:
            self.duplicates.take_over_removed(page.id)
        if is_edited:
            self._news[page.id] = "edited"
        self._finish(End(page.id, self._store.pages.get(page.id).outcome), now)

    def as_it_was(self, page: Page, now: float, detail: str | None = None) -> None:
        self._store.fetches.save(page.id, detail=detail)
        self._finish(End(page.id, page.outcome), now)

    def removed(self, page: Page, now: float, *, detail: str, target: int | None = None) -> None:
        """An article that is gone keeps its text. One that redirects is gone unless its target proves to be it."""
        self._store.pages.update(page.id, outcome=Outcome.REMOVED)
        self._store.fetches.save(page.id, detail=detail, target=target)
        if page.outcome is not Outcome.REMOVED:
            self._news[page.id] = "removed"
            for other in self.duplicates.other_addresses(page.id):  # it may live on there
                self._admission.enqueue(self._store.pages.get(other), priority.START, now)
        if target is not None:
            self._note_new(self.duplicates.release(target, now))
        self._finish(End(page.id, Outcome.REMOVED, detail, target), now)

    def without_document(
        self, page: Page, outcome: Outcome, now: float, *, detail: str | None = None, target: int | None = None
    ) -> None:
        is_gone = outcome in (Outcome.NOT_FOUND, Outcome.REDIRECT)
        if is_gone and self.duplicates.take_over_renamed(page, target):
            self._finish(End(page.id, Outcome.REDIRECT, detail, target), now)
            return
        # A failure to see a page again says nothing against the stored one.
        is_kept = page.outcome.is_story or not is_gone
        if page.outcome.has_document and is_kept:
            self._store.fetches.save(page.id, detail=detail or outcome.meaning)
        else:
            self._store.pages.update(page.id, outcome=outcome)
            if detail or not outcome.is_skip:
                self._store.fetches.save(page.id, detail=detail, target=target)
        if outcome.is_failure:
            self._note_failure(page, Problem(outcome, detail or outcome.meaning))
        self._finish(End(page.id, outcome, detail, target), now)

    def hand_on(self, page: int) -> None:
        """Sends a page's record to the feeds even if it is no news."""
        self._handed_on[page] = None

    def note_visit(self, page: int, visit: Visit) -> None:
        if page in self._ended:  # and not back in the queue for another try
            self._ended[page] = visit

    def conclude(self, now: float) -> list[Record]:
        """Plans the next visits, at the end of a transaction. Returns the articles that it added or edited."""
        pages = self._store.pages
        for ended, visit in self._ended.items():
            self._revisits.after(pages.get(ended), visit, now)
        for moved in self.duplicates.moved:
            self._news[moved] = "moved"
        for changed, news in self._news.items():
            page = pages.get(changed)
            if page.outcome.is_story:
                self.work.articles[news] += page.outcome is Outcome.ARTICLE or not self._is_moving(page)
                self._store.documents.mark_changed(page.id, now, is_revised=news != "new")
            if page.outcome is Outcome.ARTICLE:
                self._revisits.ensure(page, now)
                self.hand_on(page.id)
        records = list(map(self._store.documents.record, self._handed_on))
        self._forget()
        return records

    def _forget(self) -> None:
        for changes in (self._ended, self._news, self._handed_on, self.duplicates.moved):
            changes.clear()

    def _is_moving(self, page: Page) -> bool:
        """Whether a removed article redirects to a URL that may yet prove to be it."""
        target = self._store.fetches.get(page.id).target
        return target is not None and self._store.pages.get(target).is_pending

    def _finish(self, end: End, now: float) -> None:
        self._store.pages.update(end.page, priority=None)
        self._ended[end.page] = None
        self.work.outcomes[end.outcome] += 1
        self._note_new(self.duplicates.release(end.page, now))
        if self.on_end:
            self.on_end(end, now)

    def _note_new(self, pages: list[int]) -> None:
        self._news.update(dict.fromkeys(pages, "new"))

    def _note_failure(self, page: Page, problem: Problem) -> None:
        """Keeps one example of as many kinds as fit, and then more of the same."""
        failures = self.work.failures
        failures[:] = [*(each for each in failures if each[0] != page.url), (page.url, problem)]
        if len(failures) > SHOWN_FAILURES:
            kinds = [problem.outcome for _, problem in failures]
            commonest = max(reversed(kinds), key=kinds.count)
            del failures[len(kinds) - 1 - kinds[::-1].index(commonest)]
