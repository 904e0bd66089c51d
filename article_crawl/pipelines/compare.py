"""Tells how a response differs from the stored one."""

from collections.abc import Awaitable, Callable

from article_crawl.frontier.messages import Previous
from article_crawl.reading import Reading
from article_crawl.records import Change


async def compare(previous: Previous | None, reading: Reading, reread: Callable[[], Awaitable[int | None]]) -> Change:
    """`reread` gives the content hash of the stored response under today's extractor, if it can be had."""
    document = reading.document
    if previous is None or reading.signature is None:
        return Change.NEW
    if reading.signature == previous.signature:
        return Change.SAME
    if not previous.is_article:
        return Change.RESTATED
    if document is None or not document.is_article:  # a paywall, a bot check or an error page that says 200
        return Change.UNREADABLE
    if document.content == previous.content:
        return Change.RESTATED
    if document.extractor != previous.extractor and await reread() in (None, document.content):
        return Change.UPGRADED
    return Change.EDITED
