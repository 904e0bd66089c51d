"""Keeps each article once, however many URLs serve it.

A canonical link is believed only after its target has turned out to be the same story, so a wrong one loses nothing.
"""

from article_crawl.collection.changes import changes_of
from article_crawl.core.promises import is_home
from article_crawl.core.records import PICKED, Document, Outcome, Route
from article_crawl.core.responses import MOST_REDIRECTS
from article_crawl.core.similarity import is_near_copy, is_same_story
from article_crawl.core.urls import path_hash, split_url
from article_crawl.store import Store
from article_crawl.store.documents import Stored
from article_crawl.store.ingested import IMPORTED
from article_crawl.store.pages import Page

_DUPLICATES = (Outcome.ALIAS, Outcome.COPY)
_POINTS_ON = (Outcome.REDIRECT, Outcome.PART, *_DUPLICATES)
_RENAME_SECONDS = 60  # a URL that turns up sooner than this after its twin's fetch was there all along


class Duplicates:
    """Decides which pages are articles, aliases and copies, and notes new and moved articles among the changes."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def canonical_to_check(self, page: Page, document: Document) -> str | None:
        """The URL that a crawl must fetch to know whether this article is another's alias."""
        url = document.canonical_url
        is_doubtful = url and document.is_article and self._names_other_page(page, url) and not _names_home(page, url)
        return url if is_doubtful else None

    def is_repeat(self, page: Page, document: Document) -> bool:
        """Whether another page of the site says what this one does."""
        has_twin = self._store.documents.has_twin(page.id, page.site, document.fingerprint)
        return has_twin or self._near_copy(page, document, Outcome.ARTICLE) is not None

    def classify(self, page: Page, now: float) -> bool:
        """Gives a page that has a document its outcome. True if it has become an article that the collection lacked."""
        stored = self._store.documents.get(page.id)
        assert stored is not None
        if page.outcome is Outcome.REMOVED or self._is_left_behind(page):
            return False
        original = self._original(page, stored)
        if not stored.is_article or page.routes is Route.FRAME:
            self._mark(page.id, Outcome.PAGE)
        elif original is not None:
            self._mark(page.id, Outcome.ALIAS, original)
        elif (twin := self._twin(page, stored)) is not None:
            self._keep_one(page, twin, now)
        else:
            self._mark(page.id, Outcome.ARTICLE, self._unread_original(page, stored))
            if page.outcome is not Outcome.ARTICLE:
                changes_of(self._store).news[page.id] = "new"
            if stored.canonical_url == page.url:
                changes_of(self._store).canonical.add(page.id)
            return page.outcome is not Outcome.ARTICLE
        return False

    def classify_tweet(self, page: Page, document: Document) -> None:
        """A tweet is known by its id, as retweets share their text and its URL changes when its author is known."""
        store, earlier = self._store, self._store.ingested.tweet(document.fingerprint)
        store.documents.count_in_yields(page, False)  # the yields say how well extraction does
        store.pages.update(page.id, outcome=Outcome.ARTICLE)
        changes_of(self._store).news[page.id] = "new"
        if earlier is not None and earlier != page.id:
            self._mark(earlier, Outcome.ALIAS, page.id)
            store.ingested.note_move(page.id, store.pages.get(earlier).url)

    def release(self, page: int, now: float) -> None:
        """Looks again at the pages that point at one whose outcome is new."""
        for dependent, outcome in self._store.fetches.dependents(page):
            if outcome is Outcome.REMOVED:
                self._look_for_move(self._store.pages.get(dependent), page)
            elif outcome in (Outcome.ARTICLE, *_DUPLICATES) and not self._is_tweet(dependent):
                self.classify(self._store.pages.get(dependent), now)

    def other_addresses(self, page: int) -> list[int]:
        """An article's copies, and the URLs that it has moved from. Neither are revisited."""
        fetches = self._store.fetches
        earlier = filter(self._store.documents.get, fetches.pointing_at(page, Outcome.REDIRECT))
        return [*fetches.pointing_at(page, Outcome.COPY), *earlier]

    def take_over_removed(self, page: Page) -> None:
        """A new article with the text of one that has left the site is that one, moved without a redirect."""
        stored = self._store.documents.get(page.id)
        if stored and (gone := self._near_copy(page, stored, Outcome.REMOVED)) is not None:
            self._move(self._store.pages.get(gone), page.id)

    def take_over_renamed(self, page: Page, redirected_to: int | None) -> bool:
        """Whether a URL that is gone was the earlier address of the article that it was taken for a copy of."""
        kept = self._store.fetches.get(page.id).target if page.outcome is Outcome.COPY else None
        if kept is None or redirected_to not in (None, kept) or self._canonical(page) not in (None, page.url):
            return False
        if self._store.pages.get(kept).outcome is not Outcome.ARTICLE or self._store.documents.moved_from(kept):
            return False
        self._move(page, kept)
        return True

    def _keep_one(self, page: Page, twin: int, now: float) -> None:
        """The same URL wins in whatever order the two were fetched."""
        keep, drop = sorted((page.id, twin), key=self._preference)
        self._mark(keep, Outcome.ARTICLE)
        for copy in (drop, *self._store.fetches.pointing_at(drop, Outcome.COPY)):
            if copy != keep:
                self._mark(copy, Outcome.COPY, keep)
        if drop != twin:
            return
        changes_of(self._store).displaced.append((twin, keep))
        if moved_from := self._store.documents.moved_from(twin):  # a copy of the moved article came first
            self._store.versions.carry_over(twin, moved_from, keep)
        elif self._may_be_renamed(self._store.pages.get(twin), page, now):
            changes_of(self._store).wanted[twin] = True

    def _preference(self, page_id: int) -> tuple[bool, int, bool, bool, int, str]:
        """A crawled copy comes before an ingested one, as only that is watched for edits."""
        page, stored = self._store.pages.get(page_id), self._store.documents.get(page_id)
        is_canonical = stored is not None and stored.canonical_url == page.url
        is_ingested, version = self._store.ingested.is_unfetched(page), stored.version if stored else 0
        return is_ingested, -version, not is_canonical, "?" in page.path, len(page.path), page.url

    def _may_be_renamed(self, displaced: Page, successor: Page, now: float) -> bool:
        """Copies are not revisited, but one that called itself the original, or is older, may be an old address."""
        is_older = successor.found_at > (self._store.fetches.get(displaced.id).fetched_at or now) + _RENAME_SECONDS
        canonical = self._canonical(displaced)
        was_original = canonical == displaced.url or (canonical is None and is_older)
        return was_original and not displaced.routes & (PICKED | IMPORTED)

    def _canonical(self, page: Page) -> str | None:
        stored = self._store.documents.get(page.id)
        return stored.canonical_url if stored else None

    def _is_tweet(self, page: int) -> bool:
        return self._store.ingested.is_tweet(self._store.pages.get(page))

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
        if old.outcome is Outcome.REMOVED:
            changes_of(self._store).undone.append(("removed", self._store.documents.changed_at(old.id)))
        self._mark(old.id, Outcome.REDIRECT, new)
        self._store.versions.carry_over(old.id, old.url, new)
        changes_of(self._store).news[new] = "moved"

    def _twin(self, page: Page, stored: Stored) -> int | None:
        twin = self._store.documents.twin_article(page.id, page.site, stored)
        return twin or self._near_copy(page, stored, Outcome.ARTICLE)

    def _near_copy(self, page: Page, own: Stored | Document, outcome: Outcome) -> int | None:
        namesakes = self._store.documents.namesakes(page, own, outcome)
        return next((each for each, text in namesakes if text == own.text or is_near_copy(own.text, text)), None)

    def _names_other_page(self, page: Page, canonical_url: str) -> bool:
        """Whether it is another page of the same site."""
        _, host_name, path = split_url(canonical_url)
        host, site = self._store.sites.locate(host_name)
        is_itself = host == page.host and path_hash(path) == path_hash(page.path)
        return site is not None and site.id == page.site and not is_itself

    def _original(self, page: Page, stored: Stored) -> int | None:
        """The article that a page's canonical link leads to, or the URL that must be fetched to know."""
        if stored.canonical_url is None or not self._names_other_page(page, stored.canonical_url):
            return None
        if _names_home(page, stored.canonical_url):
            self._store.documents.forget_canonical(page.id)
            return None
        target = self._end_of_chain(self._store.pages.at(stored.canonical_url), page) if stored.is_article else None
        if target is None:
            return None
        if target.outcome is Outcome.WAITING and not self._store.ingested.is_unfetched(page):
            if page.routes & PICKED:
                changes_of(self._store).originals.append((target.id, page))
            return target.id
        other = self._store.documents.get(target.id) if target.outcome.has_document else None
        if other and other.is_article and is_same_story(stored, other) and not _are_told_apart(stored, other):
            return target.id
        if other:
            self._store.documents.forget_canonical(page.id)
        return None

    def _unread_original(self, page: Page, stored: Stored) -> int | None:
        """An ingested article points at its unread canonical URL, to be judged again when that has a text."""
        if stored.canonical_url is None or not self._store.ingested.is_unfetched(page):
            return None
        target = self._store.pages.at(stored.canonical_url)
        return target.id if target and target.id != page.id and not target.outcome.has_document else None

    def _end_of_chain(self, target: Page | None, start: Page) -> Page | None:
        for _ in range(MOST_REDIRECTS):
            if target is None or target.id == start.id:
                break
            if target.outcome not in _POINTS_ON:
                return target
            following = self._store.fetches.get(target.id).target
            target = self._store.pages.get(following) if following else None
        return None

    def _mark(self, page: int, outcome: Outcome, target: int | None = None) -> None:
        before = self._store.pages.get(page)
        if outcome in _DUPLICATES or (outcome is Outcome.ARTICLE and before.outcome in _DUPLICATES):
            self._store.documents.count_in_yields(before, outcome is Outcome.ARTICLE)
        self._store.pages.update(page, outcome=outcome)
        self._store.fetches.save(page, target=target)


def _names_home(page: Page, canonical_url: str) -> bool:
    """Some templates give the front page as every page's canonical URL."""
    return is_home(split_url(canonical_url)[2]) and not is_home(page.path)


def _are_told_apart(one: Stored, other: Stored) -> bool:
    """Stories that follow a pattern, as reports of matches do, share much of their wording."""
    days = {stored.published[:10] for stored in (one, other) if stored.published}
    return len(days) == 2 and one.title != other.title and not is_near_copy(one.text, other.text)
