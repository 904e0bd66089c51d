"""Keeps the accounts that policy/traps.py describes."""

from article_crawl.frontier.admission import Admitted
from article_crawl.policy import traps
from article_crawl.records import Document, Hint, Route
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.pages import Page

_VOUCHED_FOR = Route.SEED | Route.SITEMAP | Route.FEED


class TrapLedger:
    def __init__(self, store: Store, budget: int) -> None:
        self._store = store
        self._budget = budget

    def charge(self, page: Page, last: LastFetch, now: float) -> str | None:
        """Books a page's first fetch. If its family is closed, books nothing and says why."""
        if page.role or page.parent is None or page.routes & _VOUCHED_FOR or last.family is not None:
            return None
        parent = self._store.fetches.get(page.parent)
        drift = 0 if parent.is_fruitful or parent.family is None else parent.drift + 1
        trail = [self._store.pages.get(page.parent)]
        if drift and trail[0].parent:
            trail.append(self._store.pages.get(trail[0].parent))
        family = traps.family_of(page.path, page.hints, [earlier.path for earlier in trail], drift, now)
        family_id, spent = self._store.families.ensure(page.host, family.name)
        if family.reward:
            if spent >= self._budget and not traps.is_exempt(page.path, page.hints, drift):
                return f"{spent} fetches of {family.name} brought nothing new"
            self._store.families.spend(family_id, 1)
        self._store.fetches.save(page.id, family=family_id, reward=family.reward, drift=drift)
        return None

    def review(self, page: Page, last: LastFetch, document: Document | None, links: Admitted) -> None:
        """Credits a fetched page if it proved fruitful. `document` is None for a redirect."""
        if last.family is None or page.parent is None:
            return
        is_list = document is None or Hint.NEXT_PAGE in page.hints
        leads_on = is_list and self._store.pages.note_listing(links.pages, traps.list_bit(page.path))
        if leads_on or (document and self._has_new_content(page, page.parent, last.family, document, links)):
            self._credit(page)

    def _has_new_content(self, page: Page, parent: int, family: int, document: Document, links: Admitted) -> bool:
        if self._store.documents.has_twin(page.id, page.site, document.fingerprint):
            return False
        parent_path = self._store.pages.get(parent).path
        if traps.is_plainly_new(document, page.path, page.hints, parent_path, links.newly_queued):
            return True
        seen = self._store.families.phrases(family)
        latest = tuple(dict.fromkeys(document.sketch + seen))[: traps.REMEMBERED_PHRASES]
        self._store.families.save_phrases(family, latest)
        return traps.has_new_wording(document, page.path, page.hints, parent_path, seen)

    def _credit(self, page: Page) -> None:
        for _ in range(1 + traps.CREDITED_ANCESTORS):
            last = self._store.fetches.get(page.id)
            if last.is_fruitful or last.family is None or page.parent is None:
                return
            self._store.fetches.save(page.id, is_fruitful=True)
            if last.reward:
                self._store.families.spend(last.family, -last.reward)
            page = self._store.pages.get(page.parent)
