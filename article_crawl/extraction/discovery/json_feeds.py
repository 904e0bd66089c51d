"""JSON Feed 1 and 1.1."""

import json
import re
from collections.abc import Iterator
from typing import Any

from article_crawl.extraction.discovery.listing import Listing, ListingBuilder, ListingRefused

_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org')
_STRING_OR_PUNCTUATION = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},]', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


def is_json_feed(text: str) -> bool:
    return text.lstrip().startswith("{") and _VERSION.search(text) is not None


def read_json_feed(text: str, url: str) -> Listing:
    feed = _parse(text.strip())
    listing = ListingBuilder("feed", url)
    items = feed.get("items")
    for item in items if isinstance(items, list) else ():
        link = _string(item, "url")
        if not link and _string(item, "id").startswith(("http://", "https://")):
            link = _string(item, "id")
        published, modified = _string(item, "date_published"), _string(item, "date_modified")
        listing.add(listing.resolve(link), published, modified, _string(item, "title"))
    listing.add(listing.resolve(_string(feed, "next_url")), child=True)
    return listing.build()


def _string(item: object, key: str) -> str:
    value = item.get(key) if isinstance(item, dict) else None
    return value if isinstance(value, str) else ""


def _parse(text: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(strict=False)
    for candidate in _completions(text):
        try:
            return dict(decoder.raw_decode(candidate)[0])
        except (ValueError, RecursionError):
            continue
    raise ListingRefused("The JSON feed is not valid JSON, or is nested too deeply.")


def _completions(text: str) -> Iterator[str]:
    """Yield the text, then what it would be if it had been cut off after, or within, its last value."""
    yield text
    still_open: list[str] = []
    last_whole_value = 0
    for token in _STRING_OR_PUNCTUATION.finditer(text):
        if token[0] in _CLOSERS:
            still_open.append(_CLOSERS[token[0]])
        elif still_open and token[0] == still_open[-1]:
            still_open.pop()
        if not token[0].startswith('"'):
            last_whole_value = token.start() if token[0] == "," else token.end()
    closers = "".join(reversed(still_open))
    yield text + closers
    yield text[:last_whole_value] + closers
