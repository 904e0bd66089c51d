"""Tells formats apart by their content, because servers mislabel them all."""

import re
from dataclasses import replace
from typing import Literal

from article_crawl.core.compression import GZIP_MAGIC, MAX_GZIP_LAYERS, unpack
from article_crawl.core.text import decode
from article_crawl.extraction.discovery.json_feeds import is_json_feed, read_json_feed
from article_crawl.extraction.discovery.listing import Listing, ListingRefused
from article_crawl.extraction.discovery.markup import Scanner, Tag
from article_crawl.extraction.discovery.sitemaps import is_text_sitemap, read_text_sitemap, read_xml_sitemap
from article_crawl.extraction.discovery.xml_feeds import read_xml_feed

MAX_LISTING_BYTES = 50 * 1024 * 1024  # the sitemap protocol's limit, after decompression

_HEAD_SIZE = 65_536
_SITEMAP_ROOTS = ("urlset", "sitemapindex")
_PAGE_TAGS = ("html", "head", "body", "script")
_ROOTS = Scanner("rss", "feed", "rdf", *_SITEMAP_ROOTS, *_PAGE_TAGS)
_RSS_NAMESPACE = re.compile(r"purl\.org/rss/|netscape\.com/rdf/")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_DOCTYPE = re.compile(r"<!doctype\s+html", re.IGNORECASE)
_declares_html = re.compile(rb"\s{0,1000}+<!doctype {1,10}html[\s>]", re.IGNORECASE).match
_starts_like_html = re.compile(
    r"(?:\s|<!--.*?-->|<\?[^>]*>)*+<(?:!doctype\s+html|html|head|body|meta|title|link|script|style|div|span|p|a|b|br"
    r"|h[1-6]|table|font|center|iframe|frameset|article|main|header|nav|section|ul|pre|img|form)[\s/>]",
    re.IGNORECASE | re.DOTALL,
).match
_starts_like_json = re.compile(r'\s*+[\[{][\s\[{]*+["\]}]').match
_BINARY = re.compile(r"\A(?:%PDF-|PK\x03\x04|GIF8[79]a)|[\x00-\x08\x0e-\x1a]")


def sniff(body: bytes, content_type: str | None) -> Literal["html", "listing", "other"]:
    """Say what `body` is. Its label counts only where the content doesn't tell."""
    if _declares_html(body):  # as most pages do, which then need no decoding
        return "html"
    # This runs beside the downloads, so it must not unpack megabytes of padding.
    head = decode(unpack(body[: 4 * _HEAD_SIZE], _HEAD_SIZE).data, content_type).lstrip("\ufeff")
    if head.lstrip().startswith(("{", "[")):
        # A JSON feed may name its version last.
        if is_json_feed(head if body.startswith(GZIP_MAGIC) else decode(body, content_type)):
            return "listing"
        if _starts_like_json(head):
            return "other"
    if _listing_root(head) or is_text_sitemap(head):
        return "listing"
    if body.startswith(GZIP_MAGIC):
        # Padding or damage may hide a sitemap; reading it gives the URLs or the reason.
        return "other" if head.strip() else "listing"
    if _starts_like_html(head):
        return "html"
    if "html" not in (content_type or "html").lower():
        return "other"
    if re.search(r"<(?:html|body)[\s>]", head, re.IGNORECASE) and not head.startswith(("%PDF-", "PK\x03\x04")):
        return "html"
    is_other_xml = head.lstrip().startswith(("<?xml", "<svg"))
    return "html" if content_type and not is_other_xml and not _BINARY.search(head[:1024]) else "other"


def read_listing(body: bytes, url: str, content_type: str | None = None) -> Listing | None:
    """Read a sitemap or feed. Return None if `body` is neither; raise ListingRefused if it must not be read."""
    data, damaged = unpack(body, MAX_LISTING_BYTES + 1)
    if len(data) > MAX_LISTING_BYTES:
        raise ListingRefused(f"The sitemap or feed is larger than {MAX_LISTING_BYTES >> 20} MB uncompressed.")
    if data.startswith(GZIP_MAGIC):
        raise ListingRefused(f"The sitemap or feed has more than {MAX_GZIP_LAYERS} layers of gzip.")
    if damaged and not data:
        raise ListingRefused("The gzip data of the sitemap or feed is damaged.")
    text = decode(data, content_type, url).lstrip("\ufeff")
    if not text or text.isspace():
        return Listing("sitemap", is_cut=True)
    if is_json_feed(text):
        return read_json_feed(text, url)
    if _starts_like_json(text):
        return None
    root = _listing_root(text)
    if root or not _starts_like_html(text):
        prolog = text[: root.match.start() if root else _HEAD_SIZE]
        if "<!ENTITY" in _COMMENT.sub("", prolog):
            raise ListingRefused("The sitemap or feed declares XML entities, which are never expanded.")
    if root:
        listing = (read_xml_sitemap if root.name in _SITEMAP_ROOTS else read_xml_feed)(text, root, url)
        is_closed = root.closes or any(tag.closes for tag in _ROOTS.scan(text, max(len(text) - _HEAD_SIZE, 0)))
        return replace(listing, is_cut=not is_closed)
    if is_text_sitemap(text[:_HEAD_SIZE]):
        return replace(read_text_sitemap(text[: text.rfind("\n") + 1] if damaged else text, url), is_cut=damaged)
    return None


def _listing_root(text: str) -> Tag | None:
    """Find the root element of an XML listing, even after junk such as a PHP warning."""
    root = next(_ROOTS.scan(text), None)
    if root is None or root.name in _PAGE_TAGS or not root.opens:
        return None
    if root.name == "rdf" and not _RSS_NAMESPACE.search(text, root.match.start(), root.match.end() + 1024):
        return None
    before = _COMMENT.sub("", text[: root.match.start()])
    if _HTML_DOCTYPE.search(before):
        return None
    # After junk, a bare <feed> is more likely part of something else.
    is_first = not re.search(r"<\w", before)
    return root if is_first or "<?xml" in before or re.search("xmlns|version", root.match[0]) else None
