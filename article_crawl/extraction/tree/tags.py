"""What kind of element a tag makes."""

from selectolax.lexbor import LexborHTMLParser

INLINE_TAGS = frozenset(
    {"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img"}
    | {"ins", "kbd", "mark", "meta", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub"}
    | {"sup", "time", "tt", "u", "var", "wbr", "rb", "rtc", "picture"}
)
POST_TAGS = frozenset({"article", "main"})
_UNREAD = frozenset(
    {"script", "style", "noscript", "template", "svg", "iframe", "object", "video", "audio", "canvas", "select"}
    | {"textarea", "button", "input", "link", "source", "rt", "rp", "title", "noembed", "noframes"}
)
_NO_ELEMENT = _UNREAD | {"br", "img", "-comment", ""}
_BOXES = frozenset({"nav", "ul", "div", "aside", "footer", "section"})
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_OTHER_COMMON = ("p", "li", "ol", "article", "header", "main", "figure", "figcaption", "tr", "td", "form", "label")

Kind = tuple[str, bool, bool, bool, int]


def kind_of(tag: str | None) -> Kind:
    """Its name; whether it is an element of the outline, inline, or a box that may be a menu; its heading level."""
    tag = tag or ""
    return tag, tag not in _NO_ELEMENT, tag in INLINE_TAGS, tag in _BOXES, _HEADING_LEVELS.get(tag, 0)


# Reading a node's `tag_id` is quicker than its `tag`, which makes a new string. For a tag that the parser does not
# know, the id is an address within the document. The sample is kept alive so that no page can reuse its addresses.
_SAMPLE = LexborHTMLParser("")
TAG_IDS = {
    tag: _SAMPLE.create_node(tag).tag_id
    for tag in (*INLINE_TAGS, *_UNREAD, *_BOXES, *_HEADING_LEVELS, *_OTHER_COMMON, "br", "base")
}
ANCHOR_ID = TAG_IDS["a"]
KINDS = {tag_id: kind_of(tag) for tag, tag_id in TAG_IDS.items()}
