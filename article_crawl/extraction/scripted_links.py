"""Links that are no anchors: cards and rows that a script makes clickable."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from article_crawl.extraction.parsed_page import ParsedPage

MOST_ELEMENTS = 2000
_ATTRIBUTES = ("data-href", "data-url", "data-link", "onclick", "onClick")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_GOES_TO = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|\b(?:window\.open|router\.push)\()"""
    r"""\s*(['"`])([^'"`\s{}]{1,2000})\1(?!\s*\+)"""
)
_is_address = re.compile(r"[^\s{}<>]*[/.?][^\s{}<>]*").fullmatch


def scripted_links(page: ParsedPage) -> Iterator[tuple[str, LexborNode]]:
    """Each target as it is written, and the element whose text names it."""
    selector = ", ".join({f"[{name.lower()}]" for name in _ATTRIBUTES if name in page.html})
    for node in page.tree.css(selector)[:MOST_ELEMENTS] if selector else ():
        attributes, href = node.attributes, None
        if found := _GOES_TO.search((attributes.get("onclick") or "")[:4000]):
            href = found[2]
        elif "data-href" in attributes:
            href = attributes["data-href"]
        elif _is_card(node):  # on other elements these name what a widget loads or a button does
            href = attributes.get("data-url") or attributes.get("data-link")
        if href and len(href) < 2000 and (found or _is_address(href)) and node.tag not in ("link", "style", "script"):
            yield href, node.css_first(_HEADINGS) or node


def _is_card(node: LexborNode) -> bool:
    return node.tag not in ("form", "body", "main") and len(node.css(_HEADINGS)) == 1
