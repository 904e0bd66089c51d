"""Tells how a response differs from the stored one."""

from collections.abc import Awaitable, Callable

from article_crawl.core.records import Change
from article_crawl.core.similarity import is_notice
from article_crawl.frontier.messages import Fetch


async def compare(fetch: Fetch, reread: Callable[[], Awaitable[int | None]]) -> Change:
    """`reread` gives the content hash of the stored response under today's extractor, if it can be had."""
    previous, reading = fetch.lease.previous, fetch.reading
    if previous is None or reading is None or reading.signature is None or fetch.problem or fetch.script_target:
        return Change.NEW
    document = reading.document
    if reading.signature == previous.signature:
        return Change.SAME
    if (stored := previous.article) is None:
        return Change.RESTATED
    if document is None or not document.is_article or is_notice(document, stored):
        return Change.UNREADABLE
    if document.content == stored.content:
        return Change.RESTATED
    if fetch.rendered is not None and not previous.is_rendered:
        return Change.UPGRADED
    if document.extractor != stored.extractor and await reread() in (None, document.content):
        return Change.UPGRADED
    return Change.EDITED
