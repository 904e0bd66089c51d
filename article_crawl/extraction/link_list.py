"""The rules for a page's links that hold with or without a tree."""

import re
from collections.abc import Mapping

from article_crawl.extraction.strings import squeeze
from article_crawl.records import Link
from article_crawl.urls import normalize

MAX_LINKS = 20_000
MAX_TEXT_LENGTH = 200

Attributes = Mapping[str, str | None]

_REFRESH = re.compile(r"""\s*[\d.]++[\s;,]++(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)


class LinkList:
    """Distinct http(s) links in order of first sight, each with the longest text it was seen with."""

    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._links: dict[str, Link] = {}

    def add(self, href: str, text: str = "", is_next: bool = False) -> None:
        url = normalize(href, self._base_url)
        if url is None:
            return
        text = squeeze(text)[:MAX_TEXT_LENGTH].rstrip()
        if known := self._links.get(url):
            self._links[url] = Link(url, max(known.text, text, key=len), known.is_next or is_next)
        elif len(self._links) < MAX_LINKS:
            self._links[url] = Link(url, text, is_next)

    def add_tag(self, tag: str, attributes: Attributes, text: str = "", image_alt: str = "") -> None:
        """Add the link that an element makes, if it makes one."""
        href = _target(tag, attributes)
        if href is not None:
            labels = text, attributes.get("title"), attributes.get("aria-label"), attributes.get("alt"), image_alt
            label = next((label for label in labels if label and not label.isspace()), "")
            self.add(href, label, "next" in relations(attributes))

    def as_tuple(self) -> tuple[Link, ...]:
        return tuple(self._links.values())


def relations(attributes: Attributes) -> list[str]:
    return (attributes.get("rel") or "").lower().split()


def _target(tag: str, attributes: Attributes) -> str | None:
    if tag in ("a", "area"):
        return attributes.get("href") or None
    if tag in ("frame", "iframe"):
        return attributes.get("src") or None
    if tag == "link" and not {"next", "prev", "previous"}.isdisjoint(relations(attributes)):
        return attributes.get("href") or None
    if tag == "meta" and (attributes.get("http-equiv") or "").strip().lower() == "refresh":
        match = _REFRESH.match(attributes.get("content") or "")
        return match and (match[1] or match[2] or match[3])
    return None
