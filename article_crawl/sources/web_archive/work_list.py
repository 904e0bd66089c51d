"""The URLs and captures that are wanted of an archive, and how far the job has come. All of it is in the database."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from article_crawl.collection.detours import TO_FRONT_PAGE
from article_crawl.collection.evidence import weigh
from article_crawl.core.promises import is_home
from article_crawl.core.records import Outcome, Role, timestamp_of
from article_crawl.core.scope import Scope
from article_crawl.core.tool_urls import is_action
from article_crawl.core.urls import normalize, site_name, split_url
from article_crawl.frontier.scheduler import FrontierScheduler
from article_crawl.sources.web_archive.archive import Cursor, Query, key_of
from article_crawl.sources.web_archive.url_hints import DAY, rank_of
from article_crawl.store import Store
from article_crawl.store.captures import ArchivedUrl, Captures, Entry
from article_crawl.store.pages import Page

T = TypeVar("T")
ROWS_AT_A_TIME = 1000
LOOK_UP_AT_MOST = 200  # missing URLs; for more, reading the site's index is likely to be quicker
_MAY_BE_MISSING = (Outcome.NOT_FOUND, Outcome.REMOVED, Outcome.REDIRECT, Outcome.BLOCKED, Outcome.PAGE)


@dataclass(frozen=True, slots=True)
class Order:
    """What the user has asked for."""

    host: str
    archive: str
    scope: Scope
    versions: bool
    missing: bool

    @property
    def job_name(self) -> str:
        return f"{self.archive} {site_name(self.host)}{' missing' * self.missing}"

    @property
    def query(self) -> Query:
        """No page is captured before it is published, but it may be at any time after. So `until` is no help."""
        first_day = self.scope.window.first_day
        earliest = max(timestamp_of(first_day.isoformat()) - 2 * DAY, 0) if first_day else 0
        return Query(site_name(self.host), self.scope.subdomains, earliest, self.versions)

    def covers(self, host_name: str) -> bool:
        site = site_name(self.host)
        return site_name(host_name) == site or (self.scope.subdomains and host_name.endswith(f".{site}"))


@dataclass(slots=True)
class Progress:
    """The job's state."""

    query: dict[str, Any] = field(default_factory=dict)
    scope: dict[str, Any] = field(default_factory=dict)
    cursor: Cursor = field(default_factory=dict)
    is_listed: bool = False
    is_done: bool = False
    url_dates: dict[str, int] = field(default_factory=dict)


class WorkList:
    def __init__(self, scheduler: FrontierScheduler, order: Order) -> None:
        self._scheduler = scheduler
        self._store = store = scheduler.backend.store
        self._order = order
        job = store.jobs.named(order.job_name)
        self._job = job.id
        self.progress = Progress(**job.state or {})
        self.captures = Captures(store.database, job.id)
        self.is_looked_up_singly = False

    def transact(self, work: Callable[[float], T]) -> T:
        def as_leader(now: float) -> T:
            self._scheduler.backend.membership.require_lead()
            return work(now)

        return self._scheduler.transact(as_leader)

    def save_progress(self) -> None:
        self.transact(lambda _: self._store.jobs.save_state(self._job, asdict(self.progress)))

    def begin(self, *, can_look_up: bool) -> None:
        """Resumes the pass. After a finished one, or with other arguments, begins another."""
        order, progress = self._order, self.progress
        query, scope = asdict(order.query), asdict(replace(order.scope, max_pages=None))
        is_new_pass = progress.is_done or (query, scope) != (progress.query, progress.scope)
        progress.is_listed &= not progress.is_done
        if query != progress.query:
            progress.cursor, progress.is_listed = {}, False
        progress.query, progress.scope, progress.is_done = query, scope, False

        def save(now: float) -> None:
            if is_new_pass:
                self.captures.begin_pass()
            self.save_progress()

        self.transact(save)
        if order.missing:
            urls = (page.url for page in _missing_pages(self._store, order))
            while batch := list(islice(urls, ROWS_AT_A_TIME)):
                self.transact(lambda _: self.captures.add_urls(_rows_for(batch)))
            count = self.captures.counts().total()
            self.is_looked_up_singly = count == 0 or (can_look_up and count <= LOOK_UP_AT_MOST)

    def add(self, entries: list[Entry]) -> None:
        for start in range(0, len(entries), ROWS_AT_A_TIME):
            batch = {entry: url for entry in entries[start : start + ROWS_AT_A_TIME] if (url := self._url_of(entry))}
            self.transact(partial(self._insert, batch))

    def _insert(self, urls: dict[Entry, str], now: float) -> None:
        # The captures of URLs that are not missing are kept too, as they may be later pages of those that are.
        self.captures.add_entries({(key_of(url), entry.captured_at): entry for entry, url in urls.items()})
        if not self._order.missing:
            self.captures.add_urls(_rows_for(urls.values()))

    def _url_of(self, entry: Entry) -> str | None:
        """Unless it is another site's, a file's, a trap's or a tool's."""
        if (url := normalize(entry.url)) is None:
            return None
        _, host_name, path = split_url(url)
        is_page = not (Scope().refusal(url, path, 0) or is_action(path))
        return url if is_page and self._order.covers(host_name) else None


def _rows_for(urls: Iterable[str]) -> dict[int, ArchivedUrl]:
    rows = (ArchivedUrl(key_of(url), url, +rank_of(split_url(url)[2])) for url in urls)
    return {row.hash: row for row in rows}


def _missing_pages(store: Store, order: Order) -> Iterator[Page]:
    """Those that were not found, have been removed, or now lead to the front page or a "not found" page."""
    site = store.sites.named(site_name(order.host))
    for host in store.sites.hosts_of(site) if site else ():
        if not order.covers(host.name):
            continue
        for page in store.pages.of_host(host.id, _MAY_BE_MISSING):
            if page.role is Role.PAGE and _is_missing(store, page):
                yield page


def _is_missing(store: Store, page: Page) -> bool:
    """An article behind a wall is not: the site still has it."""
    if page.outcome is Outcome.REDIRECT:
        target = store.fetches.get(page.id).target
        return target is not None and is_home(store.pages.get(target).path) and not is_home(page.path)
    if page.outcome is Outcome.BLOCKED:
        return store.fetches.get(page.id).detail == TO_FRONT_PAGE
    if page.outcome is Outcome.PAGE:
        return is_soft_404(store, page)
    return True


def is_soft_404(store: Store, page: Page) -> bool:
    """Whether a link promised one story, and the page that came is no article and has another title."""
    stored = store.documents.get(page.id) if page.outcome is Outcome.PAGE else None
    evidence = stored and weigh(page, stored, None)
    return bool(evidence and evidence.is_expected and evidence.is_promised and not evidence.is_titled)
