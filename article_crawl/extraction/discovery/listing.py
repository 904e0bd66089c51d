"""What a sitemap or feed lists, whatever its format."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from article_crawl.core.errors import CrawlError
from article_crawl.core.urls import normalize, split_url

MAX_ENTRIES = 200_000  # four times what the sitemap protocol allows

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_REAL_YEARS = range(1600, 3000)
_DOUBLE_ESCAPED_AMPERSAND = re.compile(r"&(?:amp;|#0?38;)+")


class ListingRefused(CrawlError):
    """A sitemap or feed is unsafe, unreadable or past a limit. Only its own URL is affected."""


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    published: datetime | None = None
    modified: datetime | None = None


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Literal["sitemap", "feed"]
    entries: tuple[Entry, ...] = ()
    children: tuple[Entry, ...] = ()  # the sitemaps of an index, or the next page of a feed


class ListingBuilder:
    """Collects the distinct, valid URLs of one listing, in order."""

    def __init__(self, kind: Literal["sitemap", "feed"], url: str) -> None:
        self._kind = kind
        self._url = normalize(url)
        self._bare_host = f"{split_url(self._url)[1]}/" if self._url else None
        self._entries: dict[str, Entry] = {}
        self._children: dict[str, Entry] = {}

    def resolve(self, link: str, base: str | None = None) -> str | None:
        """Return the normalized URL that `link` means, forgiving the usual slips of sitemap generators."""
        link = link.strip()
        if not link:
            return None
        if "&" in link:
            link = _DOUBLE_ESCAPED_AMPERSAND.sub("&", link)
        if self._bare_host and link.startswith(self._bare_host):
            link = f"//{link}"
        return normalize(link, base or self._url)

    def add(self, url: str | None, published: str = "", modified: str = "", *, child: bool = False) -> None:
        found = self._children if child else self._entries
        if url is None or url in found or (child and url == self._url):
            return
        if len(self._entries) + len(self._children) >= MAX_ENTRIES:
            raise ListingRefused(f"The {self._kind} lists more than {MAX_ENTRIES:,} URLs.")
        found[url] = Entry(url, _parse_time(published), _parse_time(modified))

    def build(self) -> Listing:
        return Listing(self._kind, tuple(self._entries.values()), tuple(self._children.values()))


def _parse_time(text: str) -> datetime | None:
    """Read a W3C or RFC 822 time. One without a zone is taken as UTC."""
    text = text.strip()
    if not 4 <= len(text) <= 100:
        return None
    try:
        if partial := _YEAR_OR_MONTH.fullmatch(text):
            moment = datetime(int(partial[1]), int(partial[2] or 1), 1)
        elif text[:4].isdigit():
            moment = datetime.fromisoformat(text.upper().removesuffix(" UTC").removesuffix(" GMT"))
        else:
            # RFC 822 has no colon in its offset, but feeds do.
            moment = parsedate_to_datetime(re.sub(r"([+-]\d\d):(\d\d)$", r"\1\2", text))
    except (ValueError, OverflowError):
        return None
    if moment.year not in _REAL_YEARS:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
