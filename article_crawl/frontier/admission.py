"""Records each URL that is found: in the queue, or with the reason why not."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from article_crawl import reading
from article_crawl.frontier.territory import Territory
from article_crawl.policy import priority, shapes
from article_crawl.records import LISTED, PICKED, Hint, Outcome, Role, Route
from article_crawl.store import Store
from article_crawl.store.pages import NewPage, Page, Seen, identity
from article_crawl.store.sites import Site
from article_crawl.urls import path_hash, split_url

REMEMBERED_LINKS = 30_000
BATCH = 2000
_OUT_OF_SCOPE = (Outcome.OFF_SITE, Outcome.EXCLUDED, Outcome.FILE, Outcome.DISALLOWED)
_OPEN_TO_APPEAL = (Outcome.TRAP, Outcome.TOO_DEEP, Outcome.ABSENT)


class Find(NamedTuple):
    url: str
    text: str = ""
    is_next: bool = False
    published: datetime | None = None
    modified: datetime | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """Where URLs were found."""

    page: Page
    route: Route
    depth: int
    is_stand_in: bool = False  # the page redirects to the URL, or names it as canonical


@dataclass(slots=True)
class Admitted:
    pages: list[int] = field(default_factory=list)  # those within the sites' scopes
    modified: list[tuple[int, int]] = field(default_factory=list)  # pages with a later lastmod than they had, and it
    likely_articles: int = 0  # among the newly queued
    newly_queued: int = 0
    newly_routed: int = 0  # known before, but not by this route

    @property
    def news(self) -> int:
        return self.newly_queued + self.newly_routed


class Admission:
    def __init__(self, store: Store, territory: Territory) -> None:
        self._store = store
        self._territory = territory
        # Most links of a page are the site's menus, which need no second look.
        self._settled_links: dict[str, int] = {}
        store.database.caches.append(self._settled_links.clear)

    def add_pages(self, finds: Iterable[Find], source: Source, now: float) -> Admitted:
        admitted, remaining = Admitted(), iter(finds)
        while batch := list(islice(remaining, BATCH)):
            self._add_batch(batch, source, admitted, now)
        return admitted

    def _add_batch(self, finds: list[Find], source: Source, admitted: Admitted, now: float) -> None:
        settled = self._settled_links if source.route is Route.LINK else {}
        if len(settled) > REMEMBERED_LINKS:
            settled.clear()
        by_host: dict[str, dict[int, Find]] = defaultdict(dict)
        for find in finds:
            if (page := settled.get(find.url)) is not None:
                if page:
                    admitted.pages.append(page)
            else:
                _, host_name, path = split_url(find.url)
                by_host[host_name].setdefault(path_hash(path), find)
        for host_name, finds_by_hash in by_host.items():
            host, site = self._territory.place(host_name)
            known = self._store.pages.seen(host, list(finds_by_hash))
            for key, seen in known.items():
                find = finds_by_hash.pop(key)
                is_in_scope = seen.outcome not in _OUT_OF_SCOPE
                if is_in_scope:
                    admitted.pages.append(seen.id)
                    admitted.newly_routed += not seen.routes & source.route.value
                if find.modified:
                    self.note_lastmod(seen.id, seen.lastmod, find.modified, admitted, now)
                if _may_change(seen, find, source):
                    self._meet_again(self._store.pages.get(seen.id), find, site, source, now)
                elif seen.outcome != Outcome.WAITING:
                    settled[find.url] = seen.id if is_in_scope else 0
            if finds_by_hash:
                self._insert(host, site, finds_by_hash, source, admitted, now)

    def add_special(
        self,
        url: str,
        role: Role,
        site: int,
        route: Route,
        now: float,
        *,
        source: Source | None,
        rank: int | None = None,
    ) -> Page:
        """A seed, sitemap, feed or robots.txt. Scope does not apply: sites keep such files on any host."""
        pages = self._store.pages
        if rank is None:
            rank = start_rank(role)
        page = pages.at(url, role)
        if page is None:
            is_secure, host_name, path = split_url(url)
            host, _ = self._territory.place(host_name)
            parent, depth = (source.page.id, source.depth) if source else (None, 0)
            found = (route, route, parent, depth, Hint(0), int(now), None, None)
            key = identity(is_secure, path, role)
            pages.insert([NewPage(host, key, is_secure, path, site, role, Outcome.WAITING, *found, None, None)])
            page = pages.get(pages.seen(host, [key])[key].id)
            self.enqueue(page, rank, now)
        elif page.role is not role and (role is Role.SEED or (page.role is Role.PAGE and _is_unfetched(page))):
            pages.update(page.id, role=role, site=site, depth=0, routes=page.routes | route)
            self.enqueue(pages.get(page.id), rank, now)
        elif route not in page.routes:
            pages.update(page.id, routes=page.routes | route)
        return pages.get(page.id)

    def enqueue(self, page: Page, rank: int, now: float, *, site: int | None = None) -> None:
        """Puts a page in the queue, or moves it there. One that is being fetched or awaits a retry is left alone."""
        if page.priority is None or page.priority >= 0:
            self.requeue(page, rank, now, site=site)

    def requeue(self, page: Page, rank: int, now: float, *, site: int | None = None) -> None:
        is_for_job = bool(page.routes & PICKED) or page.role is Role.ROBOTS
        lane = self._store.queue.open_lane(page.host, site or page.site, now, is_for_job=is_for_job)
        outcome = Outcome.WAITING if page.outcome.is_skip else page.outcome
        self._store.pages.update(page.id, lane=lane, priority=rank, outcome=outcome)

    def pick_too(self, page: Page, picked: Page, now: float) -> None:
        """For a waiting page that a picked one depends on."""
        self._store.pages.update(page.id, routes=page.routes | (picked.routes & PICKED))
        self.enqueue(self._store.pages.get(page.id), priority.START, now)

    def reconsider(self, page: Page, now: float) -> None:
        """Judges a page that was skipped again, after its site's scope or robots.txt has changed."""
        _, site = self._territory.place(page.host_name)
        if site is None or not page.role.is_page:
            if page.outcome is Outcome.DISALLOWED:
                self.enqueue(page, start_rank(page.role), now)
            return
        refusal = self.refusal(page)
        self._store.pages.update(page.id, site=site.id, outcome=refusal or Outcome.WAITING)
        if refusal is None:
            rank = _at_depth(priority.of_link(page.path, page.hints, page.depth, now), page.depth, site)
            self.enqueue(self._store.pages.get(page.id), rank, now)

    def refusal(self, page: Page) -> Outcome | None:
        """Why the present scope does not want this URL as a page."""
        if page.role is Role.SEED or page.routes & PICKED:
            return None
        _, site = self._territory.place(page.host_name)
        return site.scope.refusal(page.url, page.path, page.depth) if site else Outcome.OFF_SITE

    def note_lastmod(
        self, page: int, known: int | None, modified: datetime | None, admitted: Admitted, now: float
    ) -> None:
        """Only a later time counts, as a feed and a sitemap may give the same edit a little differently."""
        lastmod = _lastmod(modified, now)
        if lastmod is not None and (known is None or lastmod > known):
            self._store.pages.update(page, lastmod=lastmod)
            admitted.modified.append((page, lastmod))

    def supply_date(self, page: int, listed_at: str | None) -> None:
        if listed_at and (found := reading.listed_date(listed_at)):
            self._store.documents.supply_date(page, found.value.isoformat(), reading.date_details("published", found))

    def _insert(
        self, host: int, site: Site | None, finds: dict[int, Find], source: Source, admitted: Admitted, now: float
    ) -> None:
        rows, lane = [], None
        owner = site.id if site else source.page.site
        for key, find in finds.items():
            is_secure, _, path = split_url(find.url)
            refusal = site.scope.refusal(find.url, path, source.depth) if site else Outcome.OFF_SITE
            hints, rank = _appraise(find, path, site, source, now)
            if refusal is None:
                lane = lane or self._store.queue.open_lane(host, owner, now)
                admitted.newly_queued += 1
                admitted.likely_articles += Hint.ARTICLE in hints or (not hints and "?" not in path)
            found = (source.route, source.route, source.page.id, source.depth, hints, int(now))
            dates = (_listed_at(find, source), _lastmod(find.modified, now))
            queued = (None, None) if refusal else (lane, rank)
            rows.append(
                NewPage(
                    host, key, is_secure, path, owner, Role.PAGE, refusal or Outcome.WAITING, *found, *dates, *queued
                )
            )
        self._store.pages.insert(rows)
        if lane is not None:
            queued_keys = [row.hash for row in rows if row.lane is not None]
            admitted.pages += self._store.pages.ids(host, queued_keys)

    def _meet_again(self, page: Page, find: Find, site: Site | None, source: Source, now: float) -> None:
        is_new_route = source.route not in page.routes
        changes: dict[str, Any] = {"routes": page.routes | source.route, "depth": min(page.depth, source.depth)}
        if page.listed_at is None:
            changes["listed_at"] = _listed_at(find, source)
            if page.outcome.has_document:
                self.supply_date(page.id, changes["listed_at"])
        hints, rank = _appraise(find, page.path, site, source, now)
        has_case = {
            Outcome.WAITING: page.priority is not None and rank < page.priority,
            Outcome.TOO_DEEP: source.depth < page.depth,
            Outcome.ABSENT: is_new_route,
            # Whether the new parent vouches for it is decided when its turn comes, and costs no fetch.
            Outcome.TRAP: bool(source.route & LISTED) or (bool(hints) and page.parent != source.page.id),
        }.get(page.outcome, False)
        is_wanted = has_case and site is not None and not site.scope.refusal(find.url, page.path, changes["depth"])
        if is_wanted and page.outcome is Outcome.TRAP:
            changes |= {"parent": source.page.id, "hints": hints}
        self._store.pages.update(page.id, **changes)
        if is_wanted:
            self.enqueue(page, rank, now)


def start_rank(role: Role) -> int:
    return priority.ROBOTS if role is Role.ROBOTS else priority.START


def _is_unfetched(page: Page) -> bool:
    return page.outcome is Outcome.WAITING or page.outcome.is_skip


def _may_change(seen: Seen, find: Find, source: Source) -> bool:
    return (
        not seen.routes & source.route.value
        or (find.published is not None and not seen.is_dated)
        or seen.outcome in _OPEN_TO_APPEAL
        or (seen.outcome == Outcome.WAITING and (source.depth < seen.depth or source.is_stand_in))
    )


def _appraise(find: Find, path: str, site: Site | None, source: Source, now: float) -> tuple[Hint, int]:
    if site is None:
        return Hint(0), priority.LAST
    if source.is_stand_in:
        return source.page.hints, priority.START
    if source.route & LISTED:
        dated = find.published or find.modified
        hints, rank = Hint.ARTICLE, priority.of_listed_page(path, dated.timestamp() if dated else None, now)
    else:
        hints = shapes.hints_for(path, find.text, find.is_next, source.page.path)
        rank = priority.of_link(path, hints, source.depth, now)
    return hints, _at_depth(rank, source.depth, site)


def _at_depth(rank: int, depth: int, site: Site) -> int:
    return rank if site.scope.depth is None else priority.level_by_level(rank, depth)


def _lastmod(modified: datetime | None, now: float) -> int | None:
    """One from the future would hide every real edit until then."""
    return int(modified.timestamp()) if modified and modified.timestamp() < now + 86400 else None


def _listed_at(find: Find, source: Source) -> str | None:
    if source.is_stand_in:
        return source.page.listed_at
    return find.published.isoformat() if find.published else None
