"""Hands a page to the frontier and the collection, in that order: its links, its document, and what became of it."""

from collections.abc import Sequence
from functools import partial
from http import HTTPStatus

import frontera

from article_crawl.collection import CollectionWriter, Snapshot, Verdict
from article_crawl.collection.evidence import is_expected
from article_crawl.core.records import Change, Link, Rendering, Role
from article_crawl.core.responses import Failure, Response
from article_crawl.core.similarity import sketch
from article_crawl.extraction.discovery import Entry
from article_crawl.extraction.reading import ListingReading, PageReading, Unreadable
from article_crawl.frontier.messages import (
    ADMITTED,
    FINDINGS,
    LEASE,
    REPORT,
    Blocked,
    Content,
    Failed,
    Find,
    ListingFindings,
    PageFindings,
    ReadListing,
    Report,
    Result,
    SavedPage,
    ScriptRedirect,
    Unread,
)
from article_crawl.pipelines.items import Archived, View


def settle(frontier: frontera.FrontierManager, item: Archived) -> None:
    """Within the backend's transaction. A stale lease changes nothing."""
    lease, answer, view, match = item.lease, item.extracted.answer, item.extracted.view, item.extracted.match
    if lease.id not in frontier.backend.leasing.unsettled:
        return
    if isinstance(answer, Failure):
        report = Report(answer.fetched_at, Failed(answer.problem))
        frontier.request_error(frontera.Request(lease.url, meta={LEASE: lease, REPORT: report}), answer.problem.detail)
        return
    request = frontera.Request(lease.url, headers=dict(answer.request_headers), meta={LEASE: lease})
    result = _store(frontier, request, item, answer, view) if view else None
    matches = match["count"] if isinstance(match, dict) else match
    request.meta[REPORT] = Report(answer.fetched_at, result, item.location, matches)
    headers = dict(reversed(answer.headers))  # the first of each name counts
    frontier.page_crawled(frontera.Response(lease.url, answer.status, headers, answer.body, request))


def _store(
    frontier: frontera.FrontierManager, request: frontera.Request, item: Archived, response: Response, view: View
) -> Result:
    store, content, change = frontier.backend.store, view.content, item.extracted.change
    collection = CollectionWriter(store)

    def add_links(findings: PageFindings | ListingFindings, links: list[Find]) -> None:
        request.meta[FINDINGS] = findings
        frontier.links_extracted(request, links)

    if isinstance(content, ListingReading):
        listing = content.listing
        findings = ListingFindings(Role.FEED if listing.kind == "feed" else Role.SITEMAP, _listed(listing.children))
        add_links(findings, [] if change is Change.SAME else _listed(listing.entries))
        collection.save_snapshot(item.lease.page, _snapshot(item, response, view, content), change)
        return ReadListing(change)
    if isinstance(content, Unreadable):
        if item.lease.role.is_page:
            add_links(PageFindings(content.feeds, trial=view.trial), _linked(content.links))
        return Unread(content.problem, view.rendering)
    if not isinstance(content, PageReading):
        return content
    page, document, match = store.pages.get(item.lease.page), content.document, item.extracted.match
    if not document.is_article and change is not Change.SAME:
        is_article_url = page.role is Role.PAGE and is_expected(page)
        if content.refresh and not content.is_shell and (is_article_url or page.outcome.has_document):
            return ScriptRedirect(content.refresh)
        if is_article_url and response.status == HTTPStatus.ACCEPTED:
            return Blocked("a bot check or a queue, by its status 202")
    judged = Verdict(document, change, response.fetched_at, match if isinstance(match, dict) else None)
    if isinstance(verdict := collection.stand_ins.screen(page, content, judged, response.fetched_at), str):
        return Blocked(verdict)
    is_repeat, phrases = partial(collection.duplicates.is_repeat, page, document), partial(sketch, document.text)
    facts = Content(document.is_article, document.published is not None, is_repeat, phrases)
    canonical_url = collection.duplicates.canonical_to_check(page, document)
    add_links(PageFindings(content.feeds, canonical_url, facts, view.trial), _linked(content.links))
    snapshot, links = _snapshot(item, response, view, content), request.meta[ADMITTED].pages
    saved = collection.save(page, verdict, response.fetched_at, snapshot, links)
    return SavedPage(saved, document.is_article, verdict.is_doubtful)


def _snapshot(item: Archived, response: Response, view: View, reading: PageReading | ListingReading) -> Snapshot:
    # A shell stays the same while its story changes, and "not modified" would leave nothing to render.
    needs_browser = view.rendering in (Rendering.RENDERED, Rendering.WANTED)
    validators = {} if needs_browser or (isinstance(reading, PageReading) and reading.is_shell) else response.validators
    # Hashing is spared for a repeated response, as the first one stays the stored one.
    body_hash = 0 if item.extracted.change is Change.SAME else response.body_hash
    return Snapshot(
        response.fetched_at, reading.signature, body_hash, item.location, view.rendering, validators, response.status
    )


def _linked(links: Sequence[Link]) -> list[Find]:
    return [Find(link.url, link.text, link.is_next) for link in links]


def _listed(entries: Sequence[Entry]) -> list[Find]:
    return [Find(entry.url, entry.title, published=entry.published, modified=entry.modified) for entry in entries]
