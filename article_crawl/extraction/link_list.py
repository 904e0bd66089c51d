"""The rules for a page's links that hold with or without a tree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from article_crawl.core.records import Link
from article_crawl.core.urls import normalize

MAX_LINKS = 20_000
MAX_TEXT_LENGTH = 200
_MAX_BASE_LENGTH = 2048  # every relative link repeats it

Attributes = Mapping[str, str | None]

_PLAIN_HOST = r"https?://(?:(?!xn--)[a-z0-9][a-z0-9-]{0,62}+\.){1,5}[a-z]{2,20}+"
_PLAIN_PATH = r"/[A-Za-z0-9_.,/-]*+"  # without "/.", which may begin a dot segment
_plain_origin = re.compile(f"({_PLAIN_HOST})/").match
_is_plain_url = re.compile(_PLAIN_HOST + _PLAIN_PATH).fullmatch
_is_plain_path = re.compile(f"(?!//){_PLAIN_PATH}").fullmatch
_REFRESH = re.compile(r"""\s*[\d.]++[\s;,]++(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)


class Base:
    """What a page's relative links start from."""

    def __init__(self, href: str | None, page_url: str) -> None:
        """`href` is that of the page's <base>."""
        self._url = (href and len(href) <= _MAX_BASE_LENGTH and normalize(href, page_url)) or page_url
        plain = _plain_origin(self._url)
        self._origin = plain[1] if plain else (normalize("/", self._url) or "").removesuffix("/")

    def resolve(self, href: str) -> str | None:
        if self._origin and "/." not in href:
            address = href.partition("#")[0]
            if _is_plain_path(path := address.removeprefix(self._origin)):
                return self._origin + path
            if _is_plain_url(address):
                return address
            if href and not address:
                return self._own_url
        return normalize(href, self._url)

    @cached_property
    def _own_url(self) -> str | None:
        return normalize(self._url)


class LinkList:
    """Distinct http(s) links in order of first sight, each with the longest text it was seen with."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._urls: dict[str, str] = {}  # by href, as pages repeat theirs; empty if it is no link
        self._texts: dict[str, str] = {}
        self._next: set[str] = set()

    def add(self, href: str, text: str = "", is_next: bool = False) -> None:
        url = self._urls.get(href)
        if url is None:
            url = self._urls[href] = self._base.resolve(href) or ""
        known = self._texts.get(url)
        if not url or (known is None and len(self._texts) >= MAX_LINKS):
            return
        if known is None or len(text) > len(known):
            text = " ".join(text.split())
            if len(text) > MAX_TEXT_LENGTH:
                text = text[:MAX_TEXT_LENGTH].rstrip()
            if known is None or len(text) > len(known):
                self._texts[url] = text
        if is_next:
            self._next.add(url)

    def add_tag(self, tag: str, attributes: Attributes, text: str = "", image_alt: str = "") -> None:
        """Add the link that an element makes, if it makes one."""
        href = _target(tag, attributes)
        if href is not None:
            if not text or text.isspace():
                text = _label(attributes) or image_alt
            self.add(href, text, "rel" in attributes and "next" in relations(attributes))

    def found(self) -> "FoundLinks":
        return FoundLinks(self._texts, self._next)

    def as_tuple(self) -> tuple[Link, ...]:
        return self.found().as_tuple


@dataclass(frozen=True)
class FoundLinks(Sequence[Link]):
    """Links as plain values until they are read. Hundreds of dataclasses are slow to make and to pickle."""

    texts: dict[str, str]  # by URL
    next_pages: set[str]

    @cached_property
    def as_tuple(self) -> tuple[Link, ...]:
        return tuple([Link(url, text, url in self.next_pages) for url, text in self.texts.items()])

    def __getitem__(self, index: Any) -> Any:
        return self.as_tuple[index]

    def __len__(self) -> int:
        return len(self.texts)


def relations(attributes: Attributes) -> list[str]:
    return (attributes.get("rel") or "").lower().split()


def _label(attributes: Attributes) -> str:
    for name in "title", "aria-label", "alt":
        if (label := attributes.get(name)) and not label.isspace():
            return label
    return ""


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
