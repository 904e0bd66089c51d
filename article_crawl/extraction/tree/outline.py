"""The visible page as a flat list of text blocks, from one walk over the tree.

Each element knows the range of blocks it covers, so "is it inside?" and "how far from the headline?" are comparisons
of integers.
"""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from article_crawl.extraction.strings import size, squeeze

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
INLINE_TAGS = frozenset(
    {"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img"}
    | {"ins", "kbd", "mark", "meta", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub"}
    | {"sup", "time", "tt", "u", "var", "wbr"}
)
_UNREAD = frozenset(
    {"script", "style", "noscript", "template", "svg", "iframe", "object", "video", "audio", "canvas", "select"}
    | {"textarea", "button", "input", "link", "source", "rt", "rp", "title", "noembed", "noframes", "-comment"}
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.I)
_MAX_NAMES = 300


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
    link: "Element | None" = None  # the <a href> that it is or is in

    @property
    def is_inline(self) -> bool:
        return self.tag in INLINE_TAGS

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

    @property
    def is_link(self) -> bool:
        return self.link_size >= 0.7 * self.size


@dataclass(slots=True)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # in document order


def build_outline(body: LexborNode | None) -> Outline:
    return _Walker().walk(body) if body else Outline()


class _Walker:
    def __init__(self) -> None:
        self._outline = Outline()
        self._pieces: list[str] = []
        self._anchors: dict[Element, list[str]] = {}
        self._open: list[Element] = []
        self._owner: Element | None = None
        self._owner_depth = 0
        self._lowest_depth = 0  # since the block's first text

    def walk(self, body: LexborNode) -> Outline:
        self._enter(body, "body")
        node = body.first_child
        while self._open:  # a loop, since pages nest deeper than Python recurses
            if node is None:
                node = self._leave().node.next
                continue
            tag = node.tag
            if tag == "-text":
                self._add_text(node.text_content or "")
            elif tag and tag not in _UNREAD:
                self._enter(node, tag)
                node = node.first_child
                continue
            node = node.next
        return self._outline

    def _enter(self, node: LexborNode, tag: str) -> None:
        if self._pieces and tag not in INLINE_TAGS:
            self._break_line(tag)
        attributes = node.attributes
        parent = self._open[-1] if self._open else None
        element = Element(tag, attributes, "", parent, node, len(self._outline.blocks))
        if parent:
            element.heading = int(tag[1]) if tag in _HEADINGS else parent.heading
            element.link = element if tag == "a" and attributes.get("href") else parent.link
            if attributes:
                get = attributes.get
                names = filter(None, (get("class"), get("id"), get("role"), get("itemprop")))
                element.names = " ".join(names)[:_MAX_NAMES]
                element.hidden = "hidden" in attributes or bool(_HIDING_STYLE.search(get("style") or ""))
        self._open.append(element)
        self._outline.elements.append(element)

    def _leave(self) -> Element:
        element = self._open[-1]
        if self._pieces and element.tag not in INLINE_TAGS:
            self._break_line(element.tag)
        self._open.pop()
        self._lowest_depth = min(self._lowest_depth, len(self._open))
        element.end = len(self._outline.blocks) + (self._owner is not None)
        return element

    def _add_text(self, text: str) -> None:
        if not text or text.isspace():
            if not self._pieces:
                return
        elif self._owner is None:
            self._owner = self._open[-1]
            self._owner_depth = self._lowest_depth = len(self._open)
        elif self._lowest_depth < self._owner_depth:
            self._owner_depth = self._lowest_depth
            self._owner = self._open[self._owner_depth - 1]
        self._pieces.append(text)
        if link := self._open[-1].link:
            self._anchors.setdefault(link, []).append(text)

    def _break_line(self, tag: str) -> None:
        """End the current block, unless the break is inside a heading or between the cells of a row of data."""
        inner = self._open[-1]
        if (tag == "br" and inner.heading) or (tag in ("td", "th") and self._is_data_cell()):
            self._pieces.append(" ")
            return
        assert self._owner is not None
        blocks = self._outline.blocks
        text = squeeze("".join(self._pieces))
        anchors = [(link.attributes["href"] or "", squeeze("".join(parts))) for link, parts in self._anchors.items()]
        link_size = sum(size(label) for _, label in anchors) if anchors else 0
        blocks.append(Block(len(blocks), text, self._owner, anchors, size(text), link_size))
        self._pieces, self._anchors, self._owner = [], {}, None

    def _is_data_cell(self) -> bool:
        """Cells that lay out a page hold several lines or a long one."""
        return self._open[-1].start == len(self._outline.blocks) and len(self._pieces[-1]) < 80
