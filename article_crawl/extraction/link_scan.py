"""Links without a tree, for pages that hang or crash the parser. Every pattern here only moves forward."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.entities import html5

from article_crawl.core.records import Link
from article_crawl.core.text import encoding_and_text
from article_crawl.extraction.link_list import Base, LinkList
from article_crawl.extraction.markup import ATTRIBUTE, RAW_TEXT_END, TOKEN
from article_crawl.extraction.strings import unescape
from article_crawl.extraction.tree.tags import INLINE_TAGS

_REFERENCE = re.compile(r"&(?:#\w++;?|(\w++[;=]?))")
_WANTED = frozenset({"a", "area", "frame", "link", "meta", "base"})


@dataclass(slots=True)
class _Tag:
    name: str
    attributes: dict[str, str]
    text: list[str] = field(default_factory=list)
    image_alt: str = ""


def scan_links(body: bytes | str, url: str, content_type: str | None = None) -> tuple[Link, ...]:
    """Find a page's links in time linear in its size, however it is nested."""
    encoding, html = encoding_and_text(body, content_type, url)
    tags = list(_scan(html))
    base = next((tag.attributes["href"] for tag in tags if tag.name == "base" and "href" in tag.attributes), None)
    links = LinkList(Base(base, url, encoding))
    for tag in tags:
        links.add_tag(tag.name, tag.attributes, unescape("".join(tag.text)), tag.image_alt)
    return links.as_tuple()


def _scan(html: str) -> Iterator[_Tag]:
    """Yield tags as they open; an anchor's text is filled in afterwards."""
    position = 0
    anchor: _Tag | None = None
    while token := TOKEN.search(html, position):
        if anchor:
            anchor.text.append(html[position : token.start()])
        position = token.end()
        closes, name, attributes, is_complete = token.groups("")
        name = name.lower()
        if name == "a":
            anchor = None
        elif anchor and name and name not in INLINE_TAGS:
            anchor.text.append(" ")
        if closes or not is_complete:
            continue
        if name in _WANTED:
            tag = _Tag(name, _attributes(attributes))
            anchor = tag if name == "a" else anchor
            yield tag
        elif name == "img" and anchor and not anchor.image_alt:
            anchor.image_alt = _attributes(attributes).get("alt", "")
        if name in RAW_TEXT_END:
            end = RAW_TEXT_END[name].search(html, position)
            position = end.start() if end else len(html)
    if anchor:
        anchor.text.append(html[position:])


def _attributes(source: str) -> dict[str, str]:
    pairs = reversed(ATTRIBUTE.findall(source))  # the first of a repeated attribute counts
    return {name.lower(): _REFERENCE.sub(_dereference, "".join(values)) for name, *values in pairs}


def _dereference(match: re.Match[str]) -> str:
    """In an attribute, `&copy=1` and `&region` are query parameters, not © and ®."""
    return unescape(match[0]) if match[1] is None else html5.get(match[1], match[0])
