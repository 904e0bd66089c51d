"""Stores what a successful fetch held: a page with its links, or a sitemap or feed with its entries."""

from typing import Any

from article_crawl.core import url_shapes
from article_crawl.core.records import Change, Document, Link, Outcome, Problem, Rendering, Role, Route
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import site_name, split_url
from article_crawl.extraction.discovery import Listing
from article_crawl.extraction.reading import Reading
from article_crawl.frontier.admission import Admission, Admitted, Find, Source
from article_crawl.frontier.ending import Ending
from article_crawl.frontier.messages import Fetch
from article_crawl.frontier.policy import priority, traps
from article_crawl.frontier.revisits import Revisits, Visit
from article_crawl.frontier.trap_ledger import TrapLedger
from article_crawl.store import Store
from article_crawl.store.fetches import LastFetch
from article_crawl.store.pages import Page

ROBOTS_BYTES = 512 * 1024
FEW_VARIANTS = 2
_IS_EDIT = {Change.EDITED: True, Change.SAME: False, Change.RESTATED: False}  # the others tell nothing


class Contents:
    """`take` and `confirm` return what the visit showed."""

    def __init__(
        self, store: Store, admission: Admission, traps: TrapLedger, ending: Ending, revisits: Revisits
    ) -> None:
        self._store = store
        self._admission = admission
        self._traps = traps
        self._ending = ending
        self._revisits = revisits

    def confirm(self, page: Page, fetch: Fetch) -> Visit:
        """The server says that nothing has changed."""
        self._ending.as_it_was(page, fetch.finished_at)
        return Visit(fetch.lease.started_at, changed=False)

    def take(self, page: Page, last: LastFetch, fetch: Fetch) -> Visit:
        now, reading = fetch.finished_at, fetch.reading or Reading()
        nothing_learned = Visit(fetch.lease.started_at)
        if page.role is Role.ROBOTS:
            self._store.fetches.save_robots_body(page.id, fetch.body[:ROBOTS_BYTES])
            self._ending.without_document(page, Outcome.LISTING, now)
            return nothing_learned
        if reading.listing:
            entries = self._take_listing(page, last, reading.listing, fetch)
            return self._visit_of_list(page, last, fetch, entries)
        if not page.role.is_page:
            if problem := self._fault_as_listing(page, reading):
                self._ending.without_document(page, problem.outcome, now, detail=problem.detail)
                return nothing_learned
            self._store.pages.update(page.id, role=Role.PAGE)
            page = page._replace(role=Role.PAGE)
        links = self._take_links(page, last, reading, now)
        if reading.document is None:
            problem = reading.problem or Problem(Outcome.NOT_HTML, fetch.header(b"content-type") or "")
            if last.rendering != Rendering.RENDERED:
                self._store.fetches.save(page.id, rendering=fetch.rendering)
            self._ending.without_document(page, problem.outcome, now, detail=problem.detail[:200] or None)
            return nothing_learned
        # No editor turns a story into the very text of another page.
        is_edit = fetch.change is Change.EDITED
        if fetch.change is Change.UNREADABLE or (is_edit and self._is_other_page(page, reading.document)):
            self._ending.as_it_was(page, now, "the answer did not look like this article, so the stored text was kept")
            return nothing_learned
        self._take_document(page, last, reading.document, links, fetch)
        if not reading.document.is_article:
            return self._visit_of_list(page, last, fetch, links)
        self._keep_for_comparison(page, fetch)
        return Visit(fetch.lease.started_at, _IS_EDIT.get(fetch.change), is_different=fetch.change is Change.EDITED)

    def _is_other_page(self, page: Page, document: Document) -> bool:
        stored = self._store.documents.get(page.id)
        is_retitled = stored is not None and stored.title != document.title
        return is_retitled and self._store.documents.twin_article(page.id, page.site, document) is not None

    def _fault_as_listing(self, page: Page, reading: Reading) -> Problem | None:
        """Why an answer is neither the sitemap or feed that was expected, nor a page that is wanted."""
        if reading.problem and not reading.links:
            return Problem(Outcome.BAD_LISTING, reading.problem.detail)
        was_listing = self._store.plans.get(page.id) is not None  # then this is a passing error page
        if not reading.document or was_listing or page.routes is Route.CONVENTION or self._admission.refusal(page):
            return Problem(Outcome.ABSENT, "the answer is no sitemap or feed")
        return None

    def _visit_of_list(self, page: Page, last: LastFetch, fetch: Fetch, links: Admitted) -> Visit:
        """A list has changed if it links to a URL that nobody knew at its last visit. Old teasers may come and go."""
        self._keep_for_comparison(page, fetch)
        self._store.fetches.save(page.id, newest_page=self._store.pages.newest())
        has_new_link = last.newest_page is not None and max(links.pages, default=0) > last.newest_page
        return Visit(fetch.lease.started_at, has_new_link, links.likely_articles, fetch.change is not Change.SAME)

    def _keep_for_comparison(self, page: Page, fetch: Fetch) -> None:
        kept: dict[str, Any] = {
            "etag": _validator(fetch, b"etag"),
            "last_modified": _validator(fetch, b"last-modified"),
        }
        if fetch.change is not Change.SAME and fetch.reading:
            kept.update(
                signature=fetch.reading.signature,
                body_hash=fetch.body_hash,
                captured_at=fetch.finished_at,
                warc_file=fetch.location.file if fetch.location else None,
                warc_offset=fetch.location.offset if fetch.location else None,
            )
        self._store.fetches.save(page.id, **kept, rendering=fetch.rendering)

    def _take_document(self, page: Page, last: LastFetch, document: Document, links: Admitted, fetch: Fetch) -> None:
        now, previous = fetch.finished_at, fetch.lease.previous
        if fetch.change is not Change.SAME:
            if fetch.change is Change.EDITED:
                self._store.versions.supersede(page.id)
            is_same_version = (
                previous is not None and previous.article is not None and fetch.change is not Change.EDITED
            )
            self._store.documents.save(page, document, None if is_same_version else now)
            self._store.links.save(page.id, links.pages)
        self._take_match(page, fetch)
        if document.published is None:
            self._admission.supply_date(page.id, page.listed_at)  # its feed may have been read while it was in flight
        if last.family is not None and not last.is_fruitful:
            self._traps.review(page, last, document, links, self._ending.duplicates.is_repeat(page, document))
        self._ending.with_document(page, fetch.change is Change.EDITED, now)

    def _take_match(self, page: Page, fetch: Fetch) -> None:
        """What other terms found stands until the page is edited."""
        match = fetch.match if isinstance(fetch.match, dict) else None
        if match is None and fetch.change is not Change.EDITED:
            return
        is_kept = fetch.lease.previous is not None and fetch.change is not Change.EDITED
        matches = self._store.documents.record(page.id)["matches"] if is_kept else []
        if match:
            others = [each for each in matches if (each["term"], each["within"]) != (match["term"], match["within"])]
            matches = [*others, match] if match["count"] else others
        self._store.documents.save_matches(page.id, matches)

    def _take_links(self, page: Page, last: LastFetch, reading: Reading, now: float) -> Admitted:
        source = Source(page, Route.LINK, page.depth + 1)
        site = self._store.sites.get(page.site)
        if not last.reward and not site.scope.is_picked_only:  # every page of a trap may announce a feed of its own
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
        wanted = url_shapes.page_number(page.path) + 1
        for link in links:
            if link.is_next or url_shapes.page_number(link.url) == wanted:
                following = self._store.pages.at(link.url)
                if following and following.outcome is Outcome.PAGE and following.site == page.site:
                    if self._revisits.may_come_early(following):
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

    def _take_listing(self, page: Page, last: LastFetch, listing: Listing, fetch: Fetch) -> Admitted:
        now = fetch.finished_at
        role, route = (Role.FEED, Route.FEED) if listing.kind == "feed" else (Role.SITEMAP, Route.SITEMAP)
        nesting = page.depth if not page.role.is_page else 0
        if page.role is not Role.SEED:
            self._store.pages.update(page.id, role=role, depth=nesting)
        entries = () if fetch.change is Change.SAME else listing.entries
        finds = (Find(entry.url, published=entry.published, modified=entry.modified) for entry in entries)
        admitted = self._admission.add_pages(finds, Source(page, route, 1), now)
        if admitted.news:
            self._traps.credit(page)
        detail = None
        if role is Role.SITEMAP and nesting >= traps.DEEPEST_SITEMAP and listing.children:
            detail = f"its own sitemaps were left out, being nested more than {traps.DEEPEST_SITEMAP} deep"
        elif role is Role.SITEMAP or admitted.news:  # a paged feed may never end
            source = Source(page, route, nesting + 1 if role is Role.SITEMAP else 1)
            for child in listing.children:
                rank = priority.of_sitemap(child.modified.timestamp() if child.modified else None, now)
                known = self._admission.add_special(child.url, role, page.site, route, now, source=source, rank=rank)
                admitted.pages.append(known.id)
                self._admission.note_lastmod(known.id, known.lastmod, child.modified, admitted, now)
        for modified, lastmod in admitted.modified:
            self._revisits.note_lastmod(self._store.pages.get(modified), lastmod, last.captured_at)
        self._ending.without_document(page, Outcome.LISTING, now, detail=detail)
        return admitted


def _validator(fetch: Fetch, name: bytes) -> str | None:
    """It goes back out in a request header, so it must be one short line."""
    if fetch.rendered is not None or (fetch.reading and fetch.reading.is_shell):
        return None  # a shell stays the same while its story changes
    if fetch.rendering is Rendering.WANTED:
        return None  # "not modified" would leave nothing to render
    value = fetch.header(name)
    return value if value and len(value) <= 500 and value.isascii() and value.isprintable() else None
