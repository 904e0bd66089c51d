"""Keeps each article once, however many URLs serve it.

A canonical link is believed only after its target has turned out to be the same story, so a wrong one loses nothing.
"""

import re

from article_crawl.core.records import PICKED, Document, Outcome, Route
from article_crawl.core.responses import MOST_REDIRECTS
from article_crawl.core.similarity import is_near_copy, is_same_story
from article_crawl.core.urls import path_hash, split_url
from article_crawl.frontier.admission import Admission, Find, Source
from article_crawl.frontier.policy import priority
from article_crawl.frontier.territory import Territory
from article_crawl.store import Store
from article_crawl.store.documents import Stored
from article_crawl.store.pages import Page

_HOME = re.compile(r"/(?:(?:index|default)\.\w+)?")
_DUPLICATES = (Outcome.ALIAS, Outcome.COPY)
_POINTS_ON = (Outcome.REDIRECT, *_DUPLICATES)
_RENAME_SECONDS = 60  # a URL that turns up sooner than this after its twin's fetch was there all along


class Duplicates:
    """`classify` and `release` return the pages that have become articles that the collection did not have."""

    def __init__(self, store: Store, territory: Territory, admission: Admission) -> None:
        self._store = store
        self._territory = territory
        self._admission = admission
        self.moved: list[int] = []  # the new pages of moved articles, until the caller clears it

    def classify(self, page: Page, now: float) -> list[int]:
        """Gives a page that has a document its outcome."""
        stored = self._store.documents.get(page.id)
        assert stored is not None
        if page.outcome is Outcome.REMOVED or self._is_left_behind(page):
            return []
        original = self._original(page, stored, now)
        if not stored.is_article:
            self._mark(page.id, Outcome.PAGE)
        elif original is not None:
            self._mark(page.id, Outcome.ALIAS, original)
        elif (twin := self._twin(page, stored)) is None:
            self._mark(page.id, Outcome.ARTICLE)
            return [] if page.outcome is Outcome.ARTICLE else [page.id]
        else:
            # The same URL wins in whatever order the two were fetched.
            keep, drop = sorted((page.id, twin), key=self._preference)
            self._mark(keep, Outcome.ARTICLE)
            for copy in (drop, *self._store.fetches.pointing_at(drop, Outcome.COPY)):
                if copy != keep:
                    self._mark(copy, Outcome.COPY, keep)
            if drop == twin:
                self._ask_if_renamed(self._store.pages.get(twin), page, now)
        return []

    def release(self, page: int, now: float) -> list[int]:
        """Looks again at the duplicates of a page whose outcome is new."""
        fetches = self._store.fetches
        for gone in fetches.pointing_at(page, Outcome.REMOVED):
            self._look_for_move(self._store.pages.get(gone), page)
        dependents = fetches.pointing_at(page, Outcome.ALIAS) + fetches.pointing_at(page, Outcome.COPY)
        return [article for each in dependents for article in self.classify(self._store.pages.get(each), now)]

    def other_addresses(self, page: int) -> list[int]:
        """Its copies, and the URLs that it has moved from. Neither are revisited."""
        fetches = self._store.fetches
        earlier = filter(self._store.documents.get, fetches.pointing_at(page, Outcome.REDIRECT))
        return [*fetches.pointing_at(page, Outcome.COPY), *earlier]

    def take_over_removed(self, page: int) -> None:
        """A new article that is one that has left the site has moved without a redirect."""
        for gone, text in self._store.documents.namesakes(page, Outcome.REMOVED):
            stored = self._store.documents.get(page)
            if stored and (stored.text == text or is_near_copy(stored.text, text)):
                self._move(self._store.pages.get(gone), page)
                return

    def take_over_renamed(self, page: Page, redirected_to: int | None) -> bool:
        """Whether a URL that is gone was the earlier address of the article that it was taken for a copy of."""
        kept = self._store.fetches.get(page.id).target if page.outcome is Outcome.COPY else None
        if kept is None or redirected_to not in (None, kept) or self._canonical(page) not in (None, page.url):
            return False
        if self._store.pages.get(kept).outcome is not Outcome.ARTICLE:
            return False
        self._move(page, kept)
        return True

    def is_repeat(self, page: Page, document: Document) -> bool:
        """Whether another page of the site says what this one does."""
        documents = self._store.documents
        return documents.has_twin(page.id, page.site, document.fingerprint) or bool(
            self._near_copy(page, document.text)
        )

    def _ask_if_renamed(self, displaced: Page, successor: Page, now: float) -> None:
        """Copies are not revisited, but one that called itself the original, or is older, may be an old address."""
        is_older = successor.found_at > (self._store.fetches.get(displaced.id).fetched_at or now) + _RENAME_SECONDS
        canonical = self._canonical(displaced)
        was_original = canonical == displaced.url or (canonical is None and is_older)
        if was_original and not displaced.routes & (PICKED | Route.INGEST):
            self._admission.enqueue(displaced, priority.START, now)

    def _canonical(self, page: Page) -> str | None:
        stored = self._store.documents.get(page.id)
        return stored.canonical_url if stored else None

    def _is_left_behind(self, page: Page) -> bool:
        """Duplicates are not revisited, so one whose original was edited or removed differs without being new."""
        target = self._store.fetches.get(page.id).target if page.outcome in _DUPLICATES else None
        original = self._store.documents.get(target) if target else None
        if target is None or original is None:
            return False
        outcome = self._store.pages.get(target).outcome
        return outcome is Outcome.REMOVED or (outcome is Outcome.ARTICLE and original.version > 1)

    def _look_for_move(self, page: Page, redirected_to: int) -> None:
        target = self._end_of_chain(self._store.pages.get(redirected_to), page)
        if target is None:
            return
        own, other = self._store.documents.get(page.id), self._store.documents.get(target.id)
        if target.outcome is Outcome.ARTICLE and own and other and is_same_story(own, other):
            self._move(page, target.id)
        else:
            self._mark(page.id, Outcome.REMOVED, target.id)

    def _move(self, old: Page, new: int) -> None:
        self._mark(old.id, Outcome.REDIRECT, new)
        self._store.versions.carry_over(old.id, old.url, new)
        self.moved.append(new)

    def _twin(self, page: Page, stored: Stored) -> int | None:
        return self._store.documents.twin_article(page.id, page.site, stored) or self._near_copy(page, stored.text)

    def _near_copy(self, page: Page, text: str) -> int | None:
        return next(
            (each for each, other in self._store.documents.namesakes(page.id) if is_near_copy(text, other)), None
        )

    def _original(self, page: Page, stored: Stored, now: float) -> int | None:
        """The article that a page's canonical link leads to, or the URL that must be fetched to know."""
        if stored.canonical_url is None:
            return None
        _, host_name, path = split_url(stored.canonical_url)
        host, site = self._territory.place(host_name)
        if site is None or site.id != page.site or (host == page.host and path_hash(path) == path_hash(page.path)):
            return None
        if _HOME.fullmatch(path) and not _HOME.fullmatch(page.path):
            self._store.documents.forget_canonical(page.id)
            return None
        if not stored.is_article:
            return None
        source = Source(page, page.first_route, page.depth, is_stand_in=True)
        self._admission.add_pages([Find(stored.canonical_url)], source, now)
        target = self._end_of_chain(self._store.pages.at(stored.canonical_url), page)
        if target is None:
            return None
        if target.outcome is Outcome.WAITING:
            if page.routes & PICKED:
                self._admission.pick_too(target, page, now)
            return target.id
        other = self._store.documents.get(target.id) if target.outcome.has_document else None
        if other and other.is_article and is_same_story(stored, other):
            return target.id
        if other:
            self._store.documents.forget_canonical(page.id)
        return None

    def _end_of_chain(self, target: Page | None, start: Page) -> Page | None:
        for _ in range(MOST_REDIRECTS):
            if target is None or target.id == start.id:
                break
            if target.outcome not in _POINTS_ON:
                return target
            following = self._store.fetches.get(target.id).target
            target = self._store.pages.get(following) if following else None
        return None

    def _preference(self, page_id: int) -> tuple[int, bool, bool, int, str]:
        page, stored = self._store.pages.get(page_id), self._store.documents.get(page_id)
        is_canonical = stored is not None and stored.canonical_url == page.url
        return -(stored.version if stored else 0), not is_canonical, "?" in page.path, len(page.path), page.url

    def _mark(self, page: int, outcome: Outcome, target: int | None = None) -> None:
        before = self._store.pages.get(page)
        if outcome in _DUPLICATES or (outcome is Outcome.ARTICLE and before.outcome in _DUPLICATES):
            self._store.documents.count_in_yields(before, outcome is Outcome.ARTICLE)
        self._store.pages.update(page, outcome=outcome)
        self._store.fetches.save(page, target=target)
