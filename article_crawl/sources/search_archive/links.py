"""Tells the link to a result's article from the links beside it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from article_crawl.core.urls import normalize

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_SIDE_PATH = re.compile(r"/(?:by|authors?|autor(?:en)?|auteurs?|profiles?|staff|tags?|topics?|sections?)/[^/]*/?$")
_SIDE_NAME = re.compile(r"\b(?:author|byline|tags?|category|section|kicker|share|comments?|sponsored)\b")
_TITLE_NAME = re.compile("title|headline|heading")


def lineage(node: LexborNode) -> Iterator[LexborNode]:
    """A node and its ancestors within the body."""
    current: LexborNode | None = node
    while current is not None and current.tag not in ("body", "html", "-document"):
        yield current
        current = current.parent


def names_of(node: LexborNode) -> str:
    attributes = node.attributes
    names = " ".join(attributes.get(name) or "" for name in ("class", "id", "role", "rel", "data-testid"))
    return names.lower().replace("_", "-")


def target_of(anchor: LexborNode, base: str) -> str | None:
    href = (anchor.attributes.get("href") or "").strip()
    return normalize(href, base) if href and not href.startswith("#") else None


def headline_weight(anchor: LexborNode, url: str) -> float:
    """From 0 to about 3: how much a link looks like a headline."""
    text = anchor.text().strip() or anchor.attributes.get("aria-label") or anchor.attributes.get("title") or ""
    weight = min(len(text), 60) / 60 + 0.01
    near = [node for node, _ in zip(lineage(anchor), range(3), strict=False)]
    if any(node.tag in _HEADINGS for node in near) or anchor.css_first(",".join(_HEADINGS)):
        weight += 1.5
    elif any(_TITLE_NAME.search(names_of(node)) for node in near[:2]):
        weight += 1
    is_wrapper = len(near) > 1 and near[1].tag in ("span", "p")
    is_aside = _SIDE_PATH.search(url) or any(_SIDE_NAME.search(names_of(node)) for node in near[: 1 + is_wrapper])
    return weight / 10 if is_aside else weight


def article_link(result: LexborNode, base: str, selector: str | None) -> str | None:
    anchors = result.css("a[href]")
    if selector:
        chosen = (
            node if node.tag == "a" else node.css_first("a[href]") or node.parent for node in result.css(selector)
        )
        anchors = [anchor for anchor in chosen if anchor is not None]
    links = [(anchor, url) for anchor in anchors if (url := target_of(anchor, base))]
    links = [link for link in links if "sponsored" not in (link[0].attributes.get("rel") or "")]
    if len(links) > 1:
        return max(links, key=lambda link: headline_weight(*link))[1]
    return links[0][1] if links else None
