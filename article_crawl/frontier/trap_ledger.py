"""Keeps the accounts that policy/traps.py describes."""

from typing import NamedTuple

from article_crawl.core.records import LISTED, PICKED, Hint, Role, Route
from article_crawl.frontier.admission import Admitted
from article_crawl.frontier.messages import Content
from article_crawl.frontier.policy import traps
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.pages import Page

_VOUCHED_FOR = Route.SEED | LISTED | PICKED


class Account(NamedTuple):
    id: int
    family: traps.Family
    drift: int
    used: float  # the share of the budget that is gone, as far as it binds this page
    founds: str | None = None  # a family that begins with this page


class TrapLedger:
    def __init__(self, store: Store, budget: int) -> None:
        self._store = store
        self._budget = budget

    def account_of(self, page: Page, last: LastFetch, now: float) -> Account | None:
        """What a page's first fetch is charged to, if anything."""
        if page.parent is None or last.family is not None:
            return None
        if page.role is Role.SITEMAP and page.depth > 1:
            return self._account(page, traps.NESTED_SITEMAPS, drift=0, is_exempt=False)
        if page.role or page.routes & _VOUCHED_FOR:
            return None
        parent = self._store.fetches.get(page.parent)
        drift = 0 if parent.is_fruitful or parent.family is None else parent.drift + 1
        trail = [self._store.pages.get(page.parent)]
        if drift and trail[0].parent:
            trail.append(self._store.pages.get(trail[0].parent))
        family = traps.family_of(page.path, page.hints, [earlier.path for earlier in trail], drift, now)
        is_exempt = traps.is_exempt(page.path, page.hints, trail[0].path, drift, now)
        if drift >= traps.ADRIFT and not self._store.families.exists(page.host, family.name):
            return self._account(page, traps.NEW_DIRECTORIES, drift, is_exempt)._replace(founds=family.name)
        return self._account(page, family, drift, is_exempt)

    def charge(self, page: Page, account: Account) -> None:
        if account.family.reward:
            self._store.families.spend(account.id, 1)
        if account.founds:
            self._store.families.ensure(page.host, account.founds)
        self._store.fetches.save(page.id, family=account.id, reward=account.family.reward, drift=account.drift)

    def review(self, page: Page, last: LastFetch, content: Content | None, links: Admitted) -> None:
        """Credits a fetched page if it proved fruitful. `content` is None for a redirect."""
        if last.family is None or page.parent is None:
            return
        is_list = content is None or Hint.NEXT_PAGE in page.hints
        if is_list and self._store.pages.note_listing(links.pages, traps.list_bit(page.path)):
            self.credit(page)
        elif content and not content.is_repeat():
            parent_path = self._store.pages.get(page.parent).path
            if (
                traps.is_story(content.is_article, content.is_dated, page.path)
                or traps.is_item(page.path, page.hints, parent_path, links.newly_queued)
                or self._has_new_wording(page, parent_path, last.family, content)
            ):
                self.credit(page)

    def credit(self, page: Page) -> None:
        for _ in range(1 + traps.CREDITED_ANCESTORS):
            last = self._store.fetches.get(page.id)
            if last.is_fruitful or last.family is None or page.parent is None:
                return
            self._store.fetches.save(page.id, is_fruitful=True)
            if last.reward:
                self._store.families.spend(last.family, -last.reward)
            page = self._store.pages.get(page.parent)

    def _account(self, page: Page, family: traps.Family, drift: int, is_exempt: bool) -> Account:
        family_id, spent = self._store.families.ensure(page.host, family.name)
        return Account(family_id, family, drift, used=spent / self._budget if family.reward and not is_exempt else 0)

    def _has_new_wording(self, page: Page, parent_path: str, family: int, content: Content) -> bool:
        phrases, seen = content.phrases(), self._store.families.phrases(family)
        latest = tuple(dict.fromkeys(phrases + seen))[: traps.REMEMBERED_PHRASES]
        self._store.families.save_phrases(family, latest)
        return traps.has_new_wording(phrases, seen) and not traps.is_reshuffled(
            content.is_article, page.path, page.hints, parent_path
        )
