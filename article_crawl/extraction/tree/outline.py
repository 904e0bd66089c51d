"""The visible page as a flat list of text blocks, from one walk over the tree.

Each element knows the range of blocks it covers, so "is it inside?" and "how far from the headline?" are comparisons
of integers.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from article_crawl.extraction.strings import size

_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
INLINE_TAGS = frozenset(
    {"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img"}
    | {"ins", "kbd", "mark", "meta", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub"}
    | {"sup", "time", "tt", "u", "var", "wbr", "rb", "rtc", "picture"}
)
_UNREAD = frozenset(
    {"script", "style", "noscript", "template", "svg", "iframe", "object", "video", "audio", "canvas", "select"}
    | {"textarea", "button", "input", "link", "source", "rt", "rp", "title", "noembed", "noframes", "-comment"}
)
_NO_ELEMENT = _UNREAD | {"br", "img"}
_MENU_NAME = re.compile(r"menu|nav", re.I)
# An unclosed or misnamed menu may hold the story.
_MORE_THAN_A_MENU = 'p, h1, time, article, main, br, [class*="crumb"], [class*="author"], [class*="date"]'
_BOXES = frozenset({"nav", "ul", "div", "aside", "footer", "section"})
_SIDE_NAME = re.compile(r"(?:^| )(?:[a-z]+[-_])?(?:sidebar|footer|modal|comments|menu|nav|navigation)(?: |$)", re.I)
_MORE_THAN_A_SIDE = 'h1, main, blockquote, [class*="byline"], [class*="author-"], [rel="author"], [itemprop^="date"]'
_MAY_CREDIT = re.compile(r"entry|post|article|story|content|with|has|no[-_]", re.I)
_PARAGRAPH = 150
_WHOLE_STORY = 1000
_UNSEEN_NAME = re.compile(r"sr-only|visually-?hidden|screen-reader|(?:tooltip|popover)[-_]*(?:text|content|body)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.I)
_MAX_NAMES = 300
_MAX_DATA_CELL = 80
_LINK_SHARE = 0.7
_SENTENCE_START = 40


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str | None]
    names: str  # class, id, role and itemprop
    parent: "Element | None"
    node: LexborNode
    start: int  # it covers blocks[start:end]; an inline element covers the block it is part of
    end: int = 0
    hidden: bool = False
    heading: int = 0  # the level of the heading that it is or is in
    outer_link: "Element | None" = None
    is_inline: bool = False

    @property
    def link(self) -> "Element | None":
        """The <a href> that it is or is in. Stored, this would be a cycle, which keeps the whole tree in memory."""
        return self if self.tag == "a" and self.attributes.get("href") else self.outer_link

    def covers(self, block: "Block | None") -> bool:
        return block is not None and self.start <= block.index < self.end


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, heading, list item or other run of text between line breaks."""

    index: int
    text: str
    element: Element  # the innermost element around all of its text
    anchors: list[tuple[str, str]]  # href and text
    size: int
    link_size: int
    is_link: bool = False  # next to all of it
    follows_image: bool = False


@dataclass(slots=True)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # in document order; no <br>, <img> or menu entries


def build_outline(body: LexborNode | None) -> Outline:
    """Walk the tree. This is extraction's hottest loop, hence the local variables and the few calls."""
    if body is None:
        return Outline()
    current = Element("body", body.attributes, "", None, body, 0)
    blocks: list[Block] = []
    elements = [current]
    # The line being read: its pieces of text, those of each link, and the innermost element around them all.
    pieces: list[str] = []
    anchors: dict[Element, list[str]] = {}
    owner = shallowest = current
    link: Element | None = None
    follows_image = False
    story_size = -1  # of the paragraphs since the first <h1>; negative before it

    def break_line(tag: str, inner: Element) -> None:
        nonlocal follows_image, story_size
        if (tag == "br" and inner.heading) or (
            # Cells that lay out a page hold several lines or a long one; those of a row of data make one line.
            (tag == "td" or tag == "th") and inner.start == len(blocks) and len(pieces[-1]) < _MAX_DATA_CELL
        ):
            pieces.append(" ")
            return
        text = "".join(pieces).strip()
        if "  " in text or not text.isprintable():  # every other kind of space is unprintable
            text = " ".join(text.split())
        text_size = len(text) if text.isascii() else size(text)
        links, link_size = [], 0
        if anchors:
            for anchor, parts in anchors.items():
                label = " ".join("".join(parts).split())
                links.append((anchor.attributes["href"] or "", label))
                link_size += text_size if label == text else size(label)
            anchors.clear()
        if story_size < 0:
            story_size = 0 if owner.heading == 1 and not link_size else -1
        elif text_size - link_size > _PARAGRAPH:
            story_size += text_size
        is_link = link_size >= _LINK_SHARE * text_size
        blocks.append(Block(len(blocks), text, owner, links, text_size, link_size, is_link, follows_image))
        pieces.clear()
        follows_image = False

    node = body.first_child
    while True:  # a loop, since pages nest deeper than Python recurses
        if node is None:
            if pieces and not current.is_inline:
                break_line(current.tag, current)
            current.end = len(blocks) + 1 if pieces else len(blocks)
            if (parent := current.parent) is None:
                return Outline(blocks, elements)
            if current is shallowest:
                shallowest = parent
            node = current.node.next
            link = current.outer_link
            current = parent
            continue
        if (text := node.text_content) is not None:
            if text and not text.isspace():
                if not pieces:
                    shallowest = current
                owner = shallowest
            elif not pieces:
                node = node.next
                continue
            pieces.append(text)
            if link:
                anchors.setdefault(link, []).append(text)
            node = node.next
            continue
        tag = node.tag
        if tag is None or tag in _NO_ELEMENT:
            if tag == "br":
                if pieces:
                    break_line(tag, current)
            elif tag == "img" and not pieces:
                follows_image = True
            node = node.next
            continue
        is_inline = tag in INLINE_TAGS
        if pieces and not is_inline:
            if ("-" in tag or ":" in tag) and current.tag == "p":  # a site's own tag in the middle of a sentence
                is_inline = True
            else:
                break_line(tag, current)
        names, hidden = "", False
        if attributes := node.attributes:
            names = attributes.get("class") or ""
            if "id" in attributes or "role" in attributes or "itemprop" in attributes:
                names = " ".join(filter(None, (names, *map(attributes.get, ("id", "role", "itemprop")))))
            hidden = "hidden" in attributes
            if "style" in attributes and _HIDING_STYLE.search(attributes["style"] or ""):
                hidden = True
        heading = _HEADING_LEVELS.get(tag, current.heading)
        current = Element(
            tag, attributes, names[:_MAX_NAMES], current, node, len(blocks), 0, hidden, heading, link, is_inline
        )
        elements.append(current)
        if tag == "a":
            if attributes.get("href"):
                link = current
        elif (tag in _BOXES and _is_unread_box(current, story_size > _WHOLE_STORY)) or (
            pieces and is_inline and (names or hidden) and _interrupts(current, pieces)
        ):
            node = None
            continue
        node = node.first_child


def _interrupts(element: Element, pieces: list[str]) -> bool:
    """Whether the element puts words that readers don't see, such as a tooltip's, into a sentence."""
    is_unseen = element.hidden or _UNSEEN_NAME.search(element.names)
    return bool(is_unseen) and sum(map(len, pieces[-4:])) > _SENTENCE_START


def _is_unread_box(element: Element, is_after_story: bool) -> bool:
    """Menus, sidebars and the site's footer are half of the usual page's elements, and no field reads them."""
    tag, names = element.tag, element.names
    if tag == "nav" or (tag == "ul" and _MENU_NAME.search(names)):
        return element.node.css_first(_MORE_THAN_A_MENU) is None
    if tag != "aside" and tag != "footer" and not (names and _is_side_name(names)):
        return False
    if not is_after_story:
        return tag == "div" and element.node.css_first(_MORE_THAN_A_MENU) is None
    return not _is_in_post(element) and element.node.css_first(_MORE_THAN_A_SIDE) is None


@lru_cache(maxsize=8192)
def _is_side_name(names: str) -> bool:
    return bool(_SIDE_NAME.search(names)) and not _MAY_CREDIT.search(names)


def _is_in_post(element: Element) -> bool:
    """A post's own footer holds its date and byline."""
    box = element.parent
    for _ in range(3):
        if box is None or box.tag == "article":
            break
        box = box.parent
    return box is not None and box.tag == "article"
