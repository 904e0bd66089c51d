"""A page's frames, and those among them that may hold its story."""

from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import site_name, split_url
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import size
from article_crawl.extraction.tree.outline import DETAIL
from article_crawl.extraction.tree.roles import boxes_around, role_by_names, role_of_words

OWN_STORY = 400  # the size of text with which a page needs no frame to tell its story
MOST_FRAMES = 50
MOST_BODIES = 3
LOWEST_BODY = 120  # pixels
_BANNERS = frozenset({(300, 250), (336, 280), (160, 600), (120, 600), (300, 600), (250, 250), (970, 250)})


@dataclass(frozen=True, slots=True)
class Frames:
    inline: tuple[str, ...] = ()  # the URLs of <iframe> elements
    bodies: tuple[str, ...] = ()


NO_FRAMES = Frames()


def find_frames(page: ParsedPage, text: str) -> Frames:
    """`text` is the page's own."""
    nodes = [*page.declarations("iframe"), *page.declarations("frame")][:MOST_FRAMES]
    if not nodes or page.normal_url is None:
        return NO_FRAMES
    found = {
        url: node
        for node in nodes
        if (url := page.resolve(node.attrs.get("data-src") or node.attrs.get("src"))) and url != page.normal_url
    }
    site, is_short = site_name(split_url(page.normal_url)[1]), size(text) < OWN_STORY
    bodies = (
        url
        for url, node in found.items()
        if is_short and is_same_publisher(site, split_url(url)[1]) and _has_room(node) and _is_content(node, url)
    )
    return Frames(tuple(url for url, node in found.items() if node.tag == "iframe"), tuple(islice(bodies, MOST_BODIES)))


def _has_room(frame: LexborNode) -> bool:
    attributes = frame.attributes
    width, height = (_pixels(attributes.get(name)) for name in ("width", "height"))
    is_hidden = "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "")
    return not is_hidden and (height is None or height >= LOWEST_BODY) and (width, height) not in _BANNERS


def _pixels(value: str | None) -> int | None:
    digits = (value or "").strip().removesuffix("px")
    return int(digits) if digits.isdecimal() and len(digits) < 6 else None


def _is_content(frame: LexborNode, url: str) -> bool:
    """Not if it, or a box around it, is named as an advert, a menu or comments are."""
    folders = split_url(url)[2].partition("?")[0].split("/")
    names = [frame.attrs.get("name") or "", *(folder for folder in folders if folder.count("-") < 2)]
    role = role_of_words(" ".join([*names, *(frame.attrs.get("title") or "").split()[:1]]))
    return max(role, *map(role_by_names, (frame, *boxes_around(frame)))) <= DETAIL
