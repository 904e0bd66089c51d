"""Turns a finished fetch into an outcome, new URLs and perhaps a retry."""

from typing import Any
from urllib.parse import urldefrag, urljoin

from article_crawl.core.config import Config
from article_crawl.core.records import LISTED, PICKED, Outcome, Problem, Rendering, Role
from article_crawl.core.responses import (
    GONE_STATUSES,
    MOST_REDIRECTS,
    MOVED_STATUSES,
    REDIRECT_STATUSES,
    TOO_MANY_REDIRECTS,
)
from article_crawl.core.urls import normalize, split_url
from article_crawl.download import politeness
from article_crawl.frontier.admission import Admission, Admitted, Find, Source, start_rank
from article_crawl.frontier.contents import Contents
from article_crawl.frontier.ending import Ending
from article_crawl.frontier.messages import Fetch, Mode
from article_crawl.frontier.picking import Picking
from article_crawl.frontier.render_ledger import RenderLedger
from article_crawl.frontier.responses import header_in, http_error, location_in
from article_crawl.frontier.revisits import Visit
from article_crawl.frontier.seeding import Seeding
from article_crawl.frontier.trap_ledger import TrapLedger
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.pages import Page, identity

SELF_REDIRECTS = 3
REMEMBERED_LOOPS = 1000
_AWAY = (Outcome.REMOVED, Outcome.NOT_FOUND, Outcome.REDIRECT)
_PASSING = (Outcome.NETWORK_ERROR, Outcome.RENDER_FAILED)


class Settlement:
    def __init__(
        self,
        store: Store,
        config: Config,
        admission: Admission,
        seeding: Seeding,
        picking: Picking,
        rendering: RenderLedger,
        traps: TrapLedger,
        ending: Ending,
        contents: Contents,
        mode: Mode,
    ) -> None:
        self._store = store
        self._config = config
        self._admission = admission
        self._seeding = seeding
        self._picking = picking
        self._rendering = rendering
        self._traps = traps
        self._ending = ending
        self._contents = contents
        self._mode = mode
        self._second_rounds: list[int] = []
        store.database.undo_too(self._second_rounds)

    def settle(self, fetch: Fetch) -> None:
        """Does nothing if the lease is stale."""
        if self._store.queue.end_lease(fetch.lease.id) is None:
            return
        page, last = self._store.pages.get(fetch.lease.page), self._store.fetches.get(fetch.lease.page)
        self._record(page, last, fetch)
        visit = Visit(fetch.lease.started_at)
        if fetch.is_gone and fetch.problem and page.outcome.is_story:
            self._ending.removed(page, fetch.finished_at, detail=fetch.problem.detail)
        elif fetch.problem:
            self._fail(page, last, fetch, fetch.problem)
        elif fetch.is_not_modified:
            visit = self._contents.confirm(page, fetch)
        elif fetch.status in REDIRECT_STATUSES or fetch.script_target:
            self._redirect(page, last, fetch)
        elif fetch.is_success:
            self._rendering.record(page, fetch)
            visit = self._contents.take(self._note_scheme(page, fetch), last, fetch)
            if self._store.pages.get(page.id).outcome is Outcome.RENDER_FAILED:
                self._retry_in_later_runs(page, last)
        elif fetch.status in GONE_STATUSES and page.outcome.is_story:
            self._ending.removed(page, fetch.finished_at, detail=_http_problem(fetch).detail)
        else:
            self._fail(page, last, fetch, _http_problem(fetch))
        if (
            fetch.status in GONE_STATUSES + REDIRECT_STATUSES
            and (outcome := self._store.pages.get(page.id).outcome) in _AWAY
        ):
            has_changed = (outcome, self._store.fetches.get(page.id).target) != (page.outcome, last.target)
            visit = Visit(fetch.lease.started_at, has_changed, is_different=True)
        self._ending.note_visit(page.id, visit)

    def _record(self, page: Page, last: LastFetch, fetch: Fetch) -> None:
        result: dict[str, Any] = {"fetched_at": fetch.finished_at, "status": fetch.status}
        if last.rendering == Rendering.WANTED and fetch.status in GONE_STATUSES + REDIRECT_STATUSES:
            result["rendering"] = Rendering.PLAIN
        if fetch.location and last.signature is None:  # else the place of the stored response is worth more
            result |= {"warc_file": fetch.location.file, "warc_offset": fetch.location.offset}
        self._store.fetches.save(page.id, **result, detail=None, exact_url=None, attempts=0, crashes=0)

    def _note_scheme(self, page: Page, fetch: Fetch) -> Page:
        if page.role is Role.ROBOTS:
            return page
        is_secure = fetch.lease.url.startswith("https:")
        self._store.hosts.update(page.host, is_secure=is_secure)
        if is_secure != page.is_secure:
            self._store.pages.update(page.id, is_secure=is_secure)
        return page._replace(is_secure=is_secure)

    def _fail(self, page: Page, last: LastFetch, fetch: Fetch, problem: Problem) -> None:
        now, attempts = fetch.finished_at, last.attempts + 1
        is_temporary = problem.outcome in _PASSING or politeness.is_temporary(fetch.status or 0)
        if fetch.lease.previous and self._mode is not Mode.COLLECT:  # its plan says when to try again
            self._ending.without_document(page, problem.outcome, now, detail=problem.detail)
            return
        if is_temporary and attempts <= self._config.retries:
            retry_at = now + politeness.retry_wait(attempts, self._config)
            self._store.fetches.save(
                page.id, attempts=attempts, retry_at=retry_at, detail=problem.detail, exact_url=last.exact_url
            )
            return
        # A block may be lifted, and sites announce stories a moment before they go live.
        is_blocked = fetch.status == 403 and problem.outcome is Outcome.HTTP_ERROR
        is_announced = page.routes & LISTED or self._mode is not Mode.COLLECT
        is_early = fetch.status == 404 and page.outcome in (Outcome.WAITING, Outcome.NOT_FOUND) and is_announced
        if is_temporary or is_blocked or is_early:
            self._retry_in_later_runs(page, last)
        self._ending.without_document(page, problem.outcome, now, detail=problem.detail)

    def _retry_in_later_runs(self, page: Page, last: LastFetch) -> None:
        self._store.fetches.save(page.id, attempts=max(last.attempts, self._config.retries) + 1)

    def _redirect(self, page: Page, last: LastFetch, fetch: Fetch) -> None:
        now, location = fetch.finished_at, fetch.script_target or location_in(fetch.headers)
        url = normalize(location, fetch.lease.url) if location else None
        if url is None:
            self._dead_end(page, f"a redirect to {location[:200]!r}, which is no http(s) URL", now)
            return
        is_secure, host_name, path = split_url(url)
        same_path = identity(is_secure, path, page.role) == identity(page.is_secure, page.path, page.role)
        if host_name == page.host_name and same_path:
            # The site insists on another scheme, or on a parameter that is no part of the page's identity.
            if last.attempts >= SELF_REDIRECTS:
                self._dead_end(page, "a redirect loop", now)
                return
            exact_url = _respelled(url, location, fetch.lease.url)
            self._store.fetches.save(page.id, exact_url=exact_url, attempts=last.attempts + 1)
            self._admission.requeue(page, start_rank(page.role), now)
        elif cause := self._endless_chain(page, url, fetch):
            self._dead_end(page, cause, now)
        elif page.outcome.is_story and fetch.status in MOVED_STATUSES:
            self._ending.removed(page, now, detail=f"it redirects to {url}", target=self._follow(page, url, now).id)
        else:
            target = self._follow(page, url, now)
            if page.role is Role.PAGE:
                self._traps.review(page, last, None, Admitted([target.id]))
            self._ending.without_document(page, Outcome.REDIRECT, now, target=target.id)

    def _dead_end(self, page: Page, cause: str, now: float) -> None:
        # RFC 9309 (2.3.1.2) counts a robots.txt that redirects without end as missing.
        outcome = Outcome.ABSENT if page.role is Role.ROBOTS else Outcome.HTTP_ERROR
        self._ending.without_document(page, outcome, now, detail=cause)

    def _endless_chain(self, page: Page, url: str, fetch: Fetch) -> str | None:
        pages, fetches, now = self._store.pages, self._store.fetches, fetch.finished_at
        ahead = pages.at(url, page.role)
        for _ in range(MOST_REDIRECTS):
            if ahead is None or ahead.outcome is not Outcome.REDIRECT or ahead.is_pending:
                break
            following = fetches.get(ahead.id).target
            # The site may have turned its redirect round.
            is_stored = page.outcome in (Outcome.ARTICLE, Outcome.PAGE)
            if following == page.id and (is_stored or self._may_pass_cookie_check(ahead, fetch)):
                self._admission.enqueue(ahead, start_rank(ahead.role), now)
                return None
            if following == page.id:
                return "a redirect loop"
            ahead = pages.get(following) if following else None
        for _ in range(MOST_REDIRECTS):
            if page.parent is None or (page := pages.get(page.parent)).outcome is not Outcome.REDIRECT:
                return None
        return TOO_MANY_REDIRECTS

    def _may_pass_cookie_check(self, start: Page, fetch: Fetch) -> bool:
        """A loop gets a second round if there is a cookie by now."""
        has_cookie = fetch.header(b"set-cookie") or header_in(fetch.request_headers, b"cookie")
        if not has_cookie or start.id in self._second_rounds:
            return False
        self._second_rounds[:] = [*self._second_rounds[-REMEMBERED_LOOPS:], start.id]
        return True

    def _follow(self, page: Page, url: str, now: float) -> Page:
        source = Source(page, page.first_route, page.depth, is_stand_in=True)
        if not page.role.is_page:
            return self._admission.add_special(url, page.role, page.site, page.first_route, now, source=source)
        if page.role is Role.SEED and (seed := self._seeding.follow_redirect(page, url, now)):
            return seed
        if page.routes & PICKED:
            return self._picking.follow_redirect(page, url, now)
        self._admission.add_pages([Find(url)], source, now)
        target = self._store.pages.at(url)
        assert target is not None
        return target


def _http_problem(fetch: Fetch) -> Problem:
    status = fetch.status or 0
    detail = http_error(status)
    if (
        (fetch.lease.is_guess or fetch.lease.role is Role.ROBOTS)
        and status < 500
        and not politeness.is_temporary(status)
    ):
        return Problem(Outcome.ABSENT, detail)
    return Problem(Outcome.NOT_FOUND if status in GONE_STATUSES else Outcome.HTTP_ERROR, detail)


def _respelled(normalized: str, location: str, base: str) -> str:
    """The redirect's own spelling, if it plainly names the host that was checked."""
    try:
        as_sent = urldefrag(urljoin(base, location)).url
    except ValueError:
        return normalized
    origin = normalized[: normalized.index("/", len("https://"))] + "/"
    return as_sent if as_sent.startswith(origin) else normalized
