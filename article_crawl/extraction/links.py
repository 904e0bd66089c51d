"""Links and feeds, read from the tree."""

import re
from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborNode

from article_crawl.core.records import Link
from article_crawl.extraction.document import Document
from article_crawl.extraction.link_list import FoundLinks, LinkList, relations
from article_crawl.extraction.tree.outline import Block
from article_crawl.extraction.tree.tags import ANCHOR_ID, KINDS, TAG_IDS, kind_of

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
# These also announce REST APIs and the like, so they count only when the link calls itself a feed.
_GENERIC_TYPES = ("application/json", "application/xml", "text/xml")
_FEED_WORD = re.compile(r"(?<![a-z])(?:feeds?|jsonfeed|rss|atom)(?![a-z])")
_COMMENTS_FEED = re.compile(r"comments feed|kommentar-?feed|flux des commentaires|feed de (?:los )?comentarios")
_AT_ONCE = re.compile(r"\s*[0-5](?!\d)")
_META_ID = TAG_IDS["meta"]
_MAX_ANCHOR_NODES = 200


def page_links(document: Document) -> FoundLinks:
    links = LinkList(document.base)
    for node in document.landmarks:
        tag_id = node.tag_id
        if tag_id != ANCHOR_ID:
            if tag_id != _META_ID or "http-equiv" in node.attrs:
                links.add_tag(node.tag or "", node.attributes)
            continue
        attributes = node.attributes
        if not (href := attributes.get("href")):
            continue
        child, image_alt = node.first_child, ""
        text = child.text_content if child is not None and child.next is None else None
        if text is None:
            text, image_alt = _read_anchor(node)
        if text and not text.isspace() and "rel" not in attributes:  # the usual link needs no other attribute
            links.add(href, text)
        else:
            links.add_tag("a", attributes, text, image_alt)
    return links.found()


def refresh_target(document: Document) -> str | None:
    """Where the page sends every reader at once."""
    for node in document.declarations("meta"):
        attributes = node.attributes
        if (attributes.get("http-equiv") or "").lower() != "refresh":
            continue
        is_for_all = node.parent is None or node.parent.tag != "noscript"
        if is_for_all and _AT_ONCE.match(attributes.get("content") or ""):
            links = LinkList(document.base)
            links.add_tag("meta", attributes)
            return next((link.url for link in links.as_tuple() if link.url != document.normal_url), None)
    return None


def _read_anchor(anchor: LexborNode) -> tuple[str, str]:
    """Its text, and the `alt` of its first image that has one."""
    pieces, image_alt, is_code = [], "", False
    for node in islice(anchor.traverse(True), 1, _MAX_ANCHOR_NODES):
        if (text := node.text_content) is not None:
            if not is_code:
                pieces.append(text)
            is_code = False
            continue
        tag, _, is_inline, _, _ = KINDS.get(node.tag_id) or kind_of(node.tag)
        is_code = (tag == "script" or tag == "style") and node.first_child is not None
        if not is_inline:
            pieces.append(" ")
        elif tag == "img" and not image_alt:
            image_alt = node.attrs.get("alt") or ""
    return "".join(pieces), image_alt


def text_links(document: Document, blocks: Iterable[Block]) -> tuple[Link, ...]:
    links = LinkList(document.base)
    for block in blocks:
        for href, text in block.anchors:
            if not href.startswith("#"):
                links.add(href, text)
    return links.as_tuple()


def feeds(document: Document) -> tuple[str, ...]:
    found = []
    for node in document.declarations("link"):
        attributes = node.attributes
        media_type = (attributes.get("type") or "").partition(";")[0].strip().lower()
        if media_type not in _FEED_TYPES and media_type not in _GENERIC_TYPES:
            continue
        label = f"{attributes.get('href')} {attributes.get('title')}".lower()
        is_api = "oembed" in label or "/wp-json/" in label
        calls_itself_feed = not is_api and bool(_FEED_WORD.search(label))
        if _COMMENTS_FEED.search(label):
            continue
        is_feed = media_type in _FEED_TYPES or calls_itself_feed
        if is_feed and "alternate" in relations(attributes) and (url := document.resolve(attributes.get("href"))):
            found.append(url)
    return tuple(dict.fromkeys(found))
