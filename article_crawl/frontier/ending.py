"""The one way that a page leaves the queue for good, and what the run has done so far."""

from collections import Counter

from article_crawl.frontier.duplicates import Duplicates
from article_crawl.records import Outcome, Problem
from article_crawl.store import Store
from article_crawl.store.pages import Page

SHOWN_FAILURES = 5


class Ending:
    def __init__(self, store: Store, duplicates: Duplicates) -> None:
        self._store = store
        self.duplicates = duplicates
        self.new_articles: list[int] = []  # until the backend hands them on
        self.outcomes: Counter[Outcome] = Counter()
        self.failures: list[tuple[str, Problem]] = []
        store.database.after_rollback.append(self.new_articles.clear)

    def with_document(self, page: Page, is_edited: bool, now: float) -> None:
        self.new_articles += self.duplicates.classify(page, now)
        outcome = self._store.pages.get(page.id).outcome
        if is_edited and page.outcome is outcome is Outcome.ARTICLE:
            self.new_articles.append(page.id)
        self._finish(page, outcome, now)

    def without_document(
        self, page: Page, outcome: Outcome, now: float, *, detail: str | None = None, target: int | None = None
    ) -> None:
        # A failure to see a page again says nothing against the stored one.
        if page.outcome.has_document and (outcome.is_failure or outcome.is_skip):
            self._store.fetches.save(page.id, detail=detail or outcome.meaning)
        else:
            self._store.pages.update(page.id, outcome=outcome)
            if detail or not outcome.is_skip:
                self._store.fetches.save(page.id, detail=detail, target=target)
        if outcome.is_failure:
            self._note_failure(page, Problem(outcome, detail or outcome.meaning))
        self._finish(page, outcome, now)

    def _finish(self, page: Page, outcome: Outcome, now: float) -> None:
        self._store.pages.update(page.id, priority=None)
        self.outcomes[outcome] += page.role.is_page or outcome is not Outcome.LISTING
        self.new_articles += self.duplicates.release(page.id, now)

    def _note_failure(self, page: Page, problem: Problem) -> None:
        """Keeps one example of as many kinds as fit, and then more of the same."""
        self.failures.append((page.url, problem))
        if len(self.failures) > SHOWN_FAILURES:
            kinds = [problem.outcome for _, problem in self.failures]
            commonest = max(reversed(kinds), key=kinds.count)
            del self.failures[len(kinds) - 1 - kinds[::-1].index(commonest)]
