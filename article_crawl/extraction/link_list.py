"""The rules for a page's links that hold with or without a tree."""

import re
from collections.abc import Mapping

from article_crawl.records import Link
from article_crawl.urls import normalize

MAX_LINKS = 20_000
MAX_TEXT_LENGTH = 200
_MAX_BASE_LENGTH = 2048  # every relative link repeats it

Attributes = Mapping[str, str | None]

_PLAIN_PATH = re.compile(r"(?=/)(?:/[\w-][\w.,-]*+)*+/?", re.A)
_PLAIN_URL = re.compile(r"https?://(?:(?!xn--)[a-z0-9][a-z0-9-]{0,62}\.){1,5}[a-z]{2,20}" + _PLAIN_PATH.pattern, re.A)
_REFRESH = re.compile(r"""\s*[\d.]++[\s;,]++(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)


def normalize_quickly(url: str) -> str | None:
    """Most addresses are a plain host and path, which the URL parser would leave as they are."""
    return url if _PLAIN_URL.fullmatch(url) else normalize(url)


class Base:
    """What a page's relative links start from."""

    def __init__(self, href: str | None, page_url: str) -> None:
        """`href` is that of the page's <base>."""
        self._url = (href and len(href) <= _MAX_BASE_LENGTH and normalize(href, page_url)) or page_url
        self._origin = (normalize("/", self._url) or "").removesuffix("/")

    def resolve(self, href: str) -> str | None:
        if not self._origin:
            return normalize(href, self._url)
        path = href.removeprefix(self._origin)
        if _PLAIN_PATH.fullmatch(path):
            return self._origin + path
        return href if _PLAIN_URL.fullmatch(href) else normalize(href, self._url)


class LinkList:
    """Distinct http(s) links in order of first sight, each with the longest text it was seen with."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._urls: dict[str, str | None] = {}  # by href, as pages repeat theirs
        self._texts: dict[str, str] = {}
        self._next: set[str] = set()

    def add(self, href: str, text: str = "", is_next: bool = False) -> None:
        if href not in self._urls:
            self._urls[href] = self._base.resolve(href)
        url = self._urls[href]
        if url is None or (len(self._texts) >= MAX_LINKS and url not in self._texts):
            return
        text = " ".join(text.split())[:MAX_TEXT_LENGTH].rstrip()
        if len(text) > len(self._texts.setdefault(url, text)):
            self._texts[url] = text
        if is_next:
            self._next.add(url)

    def add_tag(self, tag: str, attributes: Attributes, text: str = "", image_alt: str = "") -> None:
        """Add the link that an element makes, if it makes one."""
        href = _target(tag, attributes)
        if href is not None:
            if not text or text.isspace():
                labels = attributes.get("title"), attributes.get("aria-label"), attributes.get("alt"), image_alt
                text = next((label for label in labels if label and not label.isspace()), "")
            self.add(href, text, "rel" in attributes and "next" in relations(attributes))

    def as_tuple(self) -> tuple[Link, ...]:
        return tuple([Link(url, text, url in self._next) for url, text in self._texts.items()])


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
