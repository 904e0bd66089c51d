"""Links that are no plain anchors: cards and rows that a script makes clickable."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from article_crawl.extraction.parsed_page import ParsedPage

MOST_ELEMENTS = 2000
LONGEST_CODE = 2000
HEADLINE_CHARACTERS = 20
CARD_NODES = 80
_SELECTORS = {f"{name}=": f"[{name}]" for name in ("data-href", "data-url", "data-link", "onclick")}
_SELECTORS |= {"onClick=": "[onclick]", "javascript:": 'a[href^="javascript:"]'}
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_STRING = r"""\s*(['"`])([^'"`\s{}]+)\1(?!\s*\+)"""
_GOES_TO = re.compile(
    rf"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|\b(?:window\.open|router\.push)\(){_STRING}"
)
_CALL = re.compile(rf"\({_STRING}")
_is_address = re.compile(r"(?:/|https?://|\.{1,2}/)[^\s{}<>]*|[\w/-]+\.[a-z]{3,5}(?:\?\S*)?").fullmatch
_is_relative = re.compile(r"[^\s{}<>]*[/.?][^\s{}<>]*|\w+(?:-\w+){2,}").fullmatch


def scripted_links(page: ParsedPage) -> Iterator[tuple[str, LexborNode]]:
    """Each target as it is written, and the element whose text names it."""
    selector = ", ".join({selector for sign, selector in _SELECTORS.items() if sign in page.html})
    for node in page.tree.css(selector)[:MOST_ELEMENTS] if selector else ():
        if node.tag not in ("link", "style", "script", "form", "body") and (href := _target(node)):
            yield href.replace("\\/", "/"), node.css_first(_HEADINGS) or node


def _target(node: LexborNode) -> str | None:
    attributes = {name: (value or "")[:LONGEST_CODE] for name, value in node.attributes.items()}
    href = attributes.get("href", "")
    code = f"{attributes.get('onclick', '')};{href if href.startswith('javascript:') else ''}"
    if found := _GOES_TO.search(code):
        return found[2]
    if _is_relative(declared := attributes.get("data-href", "")):
        return declared
    # On anything but a card, these name what a widget loads or a button does.
    called = _CALL.search(code)
    named = attributes.get("data-url") or attributes.get("data-link") or (called[2] if called else "")
    return named if _is_address(named.replace("\\/", "/")) and _is_card(node) else None


def _is_card(node: LexborNode) -> bool:
    inner = list(islice(node.traverse(include_text=True), CARD_NODES + 1))
    has_headline = any(len((each.text_content or "").strip()) >= HEADLINE_CHARACTERS for each in inner)
    is_headed = has_headline or any(each.tag in ("h2", "h3", "h4") for each in inner)
    return is_headed and len(inner) <= CARD_NODES and node.tag not in ("button", "input")
