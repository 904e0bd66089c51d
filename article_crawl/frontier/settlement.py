"""Turns a finished fetch into an outcome, new URLs and perhaps a retry."""

from http import HTTPStatus
from urllib.parse import urldefrag, urljoin

from article_crawl.config import Config
from article_crawl.discovery import Listing
from article_crawl.frontier.admission import Admission, Admitted, Find, Source, start_rank
from article_crawl.frontier.ending import Ending
from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.seeding import Seeding
from article_crawl.frontier.trap_ledger import TrapLedger
from article_crawl.policy import politeness, priority, shapes, traps
from article_crawl.policy.scope import is_same_publisher
from article_crawl.reading import Reading
from article_crawl.records import REDIRECT_STATUSES, Document, Link, Outcome, Problem, Role, Route
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.pages import Page, identity
from article_crawl.urls import normalize, site_name, split_url

ROBOTS_BYTES = 512 * 1024
SELF_REDIRECTS = 3
FEW_VARIANTS = 2
_LISTED = Route.SITEMAP | Route.FEED


class Settlement:
    def __init__(
        self, store: Store, config: Config, admission: Admission, seeding: Seeding, traps: TrapLedger, ending: Ending
    ) -> None:
        self._store = store
        self._config = config
        self._admission = admission
        self._seeding = seeding
        self._traps = traps
        self._ending = ending

    def settle(self, fetch: Fetch) -> None:
        """Does nothing if the lease is stale."""
        if self._store.queue.end_lease(fetch.lease.id) is None:
            return
        page, last = self._store.pages.get(fetch.lease.page), self._store.fetches.get(fetch.lease.page)
        self._record(page, fetch)
        if fetch.problem:
            self._fail(page, last, fetch, fetch.problem)
        elif fetch.is_success:
            self._read(self._note_scheme(page, fetch), last, fetch)
        elif fetch.status in REDIRECT_STATUSES:
            self._redirect(page, last, fetch)
        else:
            self._fail(page, last, fetch, _http_problem(fetch))

    def _record(self, page: Page, fetch: Fetch) -> None:
        result = {"fetched_at": fetch.finished_at, "status": fetch.status, "detail": None, "exact_url": None}
        self._store.fetches.save(page.id, **result, attempts=0, crashes=0)
        if fetch.location and (fetch.is_success or not page.outcome.has_document):
            self._store.fetches.save(page.id, warc_file=fetch.location.file, warc_offset=fetch.location.offset)
        if fetch.lease.trust == "typed" and fetch.address_is_private is not None:
            self._store.sites.decide_privacy(fetch.lease.site, fetch.address_is_private)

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
        is_temporary = problem.outcome is Outcome.NETWORK_ERROR or politeness.is_temporary(fetch.status or 0)
        if is_temporary and attempts <= self._config.retries:
            retry_at = now + politeness.retry_wait(attempts, self._config)
            self._store.fetches.save(
                page.id, attempts=attempts, retry_at=retry_at, detail=problem.detail, exact_url=last.exact_url
            )
            return
        # A block may be lifted, and sitemaps list stories a moment before they go live.
        is_blocked = fetch.status == 403 and problem.outcome is Outcome.HTTP_ERROR
        is_early = (
            fetch.status == 404 and page.outcome in (Outcome.WAITING, Outcome.NOT_FOUND) and page.routes & _LISTED
        )
        if is_temporary or is_blocked or is_early:
            self._store.fetches.save(page.id, attempts=max(attempts, self._config.retries + 1))
        self._ending.without_document(page, problem.outcome, now, detail=problem.detail)

    def _redirect(self, page: Page, last: LastFetch, fetch: Fetch) -> None:
        now, location = fetch.finished_at, (fetch.header(b"location") or "").strip()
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
            exact_url = _respelled(url, urldefrag(urljoin(fetch.lease.url, location)).url)
            self._store.fetches.save(page.id, exact_url=exact_url, attempts=last.attempts + 1)
            self._admission.requeue(page, start_rank(page.role), now)
        elif cause := self._endless_chain(page, url):
            self._dead_end(page, cause, now)
        else:
            target = self._follow(page, url, now)
            if page.role is Role.PAGE:
                self._traps.review(page, last, None, Admitted([target.id]))
            self._ending.without_document(page, Outcome.REDIRECT, now, target=target.id)

    def _dead_end(self, page: Page, cause: str, now: float) -> None:
        # RFC 9309 (2.3.1.2) counts a robots.txt that redirects without end as missing.
        outcome = Outcome.ABSENT if page.role is Role.ROBOTS else Outcome.HTTP_ERROR
        self._ending.without_document(page, outcome, now, detail=cause)

    def _endless_chain(self, page: Page, url: str) -> str | None:
        pages, fetches = self._store.pages, self._store.fetches
        ahead = pages.at(url, page.role)
        for _ in range(traps.MOST_REDIRECTS):
            if ahead is None or ahead.outcome is not Outcome.REDIRECT or ahead.is_pending:
                break
            following = fetches.get(ahead.id).target
            if following == page.id:
                return "a redirect loop"
            ahead = pages.get(following) if following else None
        for _ in range(traps.MOST_REDIRECTS):
            if page.parent is None or (page := pages.get(page.parent)).outcome is not Outcome.REDIRECT:
                return None
        return f"more than {traps.MOST_REDIRECTS} redirects in a row"

    def _follow(self, page: Page, url: str, now: float) -> Page:
        source = Source(page, page.first_route, page.depth, is_stand_in=True)
        if not page.role.is_page:
            return self._admission.add_special(url, page.role, page.site, page.first_route, now, source=source)
        if page.role is Role.SEED and (seed := self._seeding.follow_redirect(page, url, now)):
            return seed
        self._admission.add_pages([Find(url)], source, now)
        target = self._store.pages.at(url)
        assert target is not None
        return target

    def _read(self, page: Page, last: LastFetch, fetch: Fetch) -> None:
        now, reading = fetch.finished_at, fetch.reading or Reading()
        if page.role is Role.ROBOTS:
            self._store.fetches.save_robots_body(page.id, fetch.body[:ROBOTS_BYTES])
            self._ending.without_document(page, Outcome.LISTING, now)
            return
        if reading.listing:
            self._take_listing(page, reading.listing, now)
            return
        if not page.role.is_page:
            if reading.problem and not reading.links:
                self._ending.without_document(page, Outcome.BAD_LISTING, now, detail=reading.problem.detail)
                return
            if not reading.document or page.routes is Route.CONVENTION or self._admission.refusal(page):
                self._ending.without_document(page, Outcome.ABSENT, now, detail="the answer is no sitemap or feed")
                return
            self._store.pages.update(page.id, role=Role.PAGE)
            page = page._replace(role=Role.PAGE)
        links = self._take_links(page, last, reading, now)
        if reading.document:
            self._take_document(page, last, reading.document, links, now)
        else:
            problem = reading.problem or Problem(Outcome.NOT_HTML, fetch.header(b"content-type") or "")
            self._ending.without_document(page, problem.outcome, now, detail=problem.detail[:200] or None)

    def _take_document(self, page: Page, last: LastFetch, document: Document, links: Admitted, now: float) -> None:
        before = self._store.documents.get(page.id)
        self._store.documents.save(page, document, now)
        if document.published is None:
            self._admission.supply_date(page.id, page.listed_at)  # its feed may have been read while it was in flight
        is_repeat = last.family is not None and self._ending.duplicates.is_repeat(page, document)
        self._traps.review(page, last, document, links, is_repeat)
        self._ending.with_document(page, before is not None and before.fingerprint != document.fingerprint, now)

    def _take_links(self, page: Page, last: LastFetch, reading: Reading, now: float) -> Admitted:
        source = Source(page, Route.LINK, page.depth + 1)
        if not last.reward:  # every page of a trap may announce a feed of its own
            self._take_feeds(page, reading.feeds, now)
        # One or two links that change only the query are how a cursor pages through a list; many are filters.
        variant = page.url.partition("?")[0] + "?"
        is_paged = sum(link.url.startswith(variant) for link in reading.links) <= FEW_VARIANTS
        finds = (
            Find(link.url, link.text, link.is_next or (is_paged and link.url.startswith(variant)))
            for link in reading.links
        )
        admitted = self._admission.add_pages(finds, source, now)
        if page.outcome is Outcome.PAGE and admitted.news > self._store.pages.count_articles(admitted.pages):
            self._read_on(page, reading.links, now)
        return admitted

    def _read_on(self, page: Page, links: tuple[Link, ...], now: float) -> None:
        """When most of a list is new, more that is new may have been pushed on to its next page."""
        wanted = shapes.page_number(page.path) + 1
        for link in links:
            if link.is_next or shapes.page_number(link.url) == wanted:
                following = self._store.pages.at(link.url)
                if following and following.outcome is Outcome.PAGE and following.site == page.site:
                    self._admission.enqueue(following, priority.START, now)
                    return

    def _take_feeds(self, page: Page, feeds: tuple[str, ...], now: float) -> None:
        for feed in feeds:
            # Only a seed's word leads to a feed service. Other pages announce their sources' feeds too.
            if page.role is Role.SEED or is_same_publisher(site_name(page.host_name), split_url(feed)[1]):
                source = Source(page, Route.LINK, 0)
                self._admission.add_special(feed, Role.FEED, page.site, Route.LINK, now, source=source)
            else:
                self._admission.add_pages([Find(feed)], Source(page, Route.LINK, page.depth + 1), now)

    def _take_listing(self, page: Page, listing: Listing, now: float) -> None:
        role, route = (Role.FEED, Route.FEED) if listing.kind == "feed" else (Role.SITEMAP, Route.SITEMAP)
        nesting = page.depth if not page.role.is_page else 0
        if page.role is not Role.SEED:
            self._store.pages.update(page.id, role=role, depth=nesting)
        finds = (Find(entry.url, published=entry.published, modified=entry.modified) for entry in listing.entries)
        admitted = self._admission.add_pages(finds, Source(page, route, 1), now)
        if admitted.news:
            self._traps.credit(page)
        detail = None
        if role is Role.SITEMAP and nesting >= traps.DEEPEST_SITEMAP and listing.children:
            detail = f"its own sitemaps were left out, being nested more than {traps.DEEPEST_SITEMAP} deep"
        elif role is Role.SITEMAP or admitted.news:  # a paged feed may never end
            source = Source(page, route, nesting + (role is Role.SITEMAP))
            for child in listing.children:
                rank = priority.of_sitemap(child.modified.timestamp() if child.modified else None, now)
                self._admission.add_special(child.url, role, page.site, route, now, source=source, rank=rank)
        self._ending.without_document(page, Outcome.LISTING, now, detail=detail)


def _http_problem(fetch: Fetch) -> Problem:
    status = fetch.status or 0
    detail = f"HTTP {status} {next((known.phrase for known in HTTPStatus if known == status), '')}".strip()
    if (
        (fetch.lease.is_guess or fetch.lease.role is Role.ROBOTS)
        and status < 500
        and not politeness.is_temporary(status)
    ):
        return Problem(Outcome.ABSENT, detail)
    return Problem(Outcome.NOT_FOUND if status in (404, 410) else Outcome.HTTP_ERROR, detail)


def _respelled(normalized: str, as_sent: str) -> str:
    """The redirect's own spelling, if it plainly names the host that was checked."""
    origin = normalized[: normalized.index("/", len("https://"))] + "/"
    return as_sent if as_sent.startswith(origin) else normalized
