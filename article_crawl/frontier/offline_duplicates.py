"""Keeps each article once outside a crawl, where an ingested page must not cause a fetch."""

from article_crawl.core.records import Outcome
from article_crawl.core.urls import split_url
from article_crawl.frontier.duplicates import Duplicates
from article_crawl.store.documents import Stored
from article_crawl.store.pages import Page


class OfflineDuplicates(Duplicates):
    def classify(self, page: Page, now: float) -> list[int]:
        """An ingested article points at a canonical URL that has no text yet, to be judged again when it has."""
        articles = super().classify(page, now)
        page = self._store.pages.get(page.id)
        if page.outcome is Outcome.ARTICLE and self._store.ingested.is_unfetched(page):
            stored = self._store.documents.get(page.id)
            target = self._store.pages.at(stored.canonical_url) if stored and stored.canonical_url else None
            if target and not target.outcome.has_document:
                self._store.fetches.save(page.id, target=target.id)
        return articles

    def release(self, page: int, now: float) -> list[int]:
        for waiting in self._store.fetches.pointing_at(page, Outcome.ARTICLE):
            self.classify(self._store.pages.get(waiting), now)
        return super().release(page, now)

    def _ask_if_renamed(self, displaced: Page, successor: Page, now: float) -> None:
        """Nothing is fetched."""

    def _original(self, page: Page, stored: Stored, now: float) -> int | None:
        url = stored.canonical_url
        if url and split_url(url)[2] != "/" and self._store.ingested.is_unfetched(page):
            target = self._end_of_chain(self._store.pages.at(url), page)
            if target is None or not target.outcome.has_document:
                return None
        return super()._original(page, stored, now)

    def _preference(self, page_id: int) -> tuple[int, bool, bool, int, str]:
        """The crawled one of two copies stays, as only that is watched for edits."""
        usual = super()._preference(page_id)
        is_ingested = self._store.ingested.is_unfetched(self._store.pages.get(page_id))
        return (usual[0] + 2**31 * is_ingested, *usual[1:])
