"""Finds the parts of a page that present other pages: teasers, and the full posts of a blog's index."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import urlsplit

from article_crawl.extraction.document import Document
from article_crawl.extraction.strings import size
from article_crawl.extraction.tree.outline import Block, Element
from article_crawl.urls import normalize

_MIN_TITLE_SIZE = 12


def find_teasers(document: Document) -> list[range]:
    """Ranges of block indexes. They may overlap."""
    titles = _Titles(document)
    return [*_cards(document, titles), *_under_linked_headings(document, titles)]


class _Titles:
    def __init__(self, document: Document) -> None:
        self._document = document
        url = normalize(document.url) or ""
        self._own = {url, document.canonical_url}
        self._sites = {_site(own) for own in self._own if own}

    def leads_elsewhere(self, block: Block) -> bool:
        """Whether the block opens with a link, long enough to be a title, to another page of the site."""
        if not block.anchors:
            return False
        href, text = max(block.anchors, key=lambda anchor: len(anchor[1]))
        is_title = block.is_link if block.element.heading else size(text) >= _MIN_TITLE_SIZE
        return is_title and block.text.find(text) <= (25 if block.is_link else 0) and self.is_other_page(href)

    def is_other_page(self, href: str) -> bool:
        url = self._document.resolve(href)
        return url is not None and url not in self._own and _site(url) in self._sites


def _site(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _cards(document: Document, titles: _Titles) -> Iterator[range]:
    """Siblings of one shape, most of which have a title that leads to another page."""
    blocks = document.outline.blocks
    groups: defaultdict[tuple[Element | None, str], list[Element]] = defaultdict(list)
    for element in document.outline.elements:
        is_box = not element.is_inline or element.end - element.start > 1
        if is_box and element.end > element.start and document.is_about_article(element):
            groups[element.parent, element.tag].append(element)
    for siblings in groups.values():
        if len(siblings) < 2 and siblings[0].tag != "article":
            continue
        cards = [element for element in siblings if _is_card(element, blocks, document.headline, titles)]
        if len(cards) >= (1 if siblings[0].tag == "article" else 2) and len(cards) * 2 > len(siblings):
            yield from (range(card.start, card.end) for card in cards)


def _is_card(element: Element, blocks: list[Block], headline: Block | None, titles: _Titles) -> bool:
    if headline and element.covers(headline):
        return False
    opening = blocks[element.start : min(element.start + 3, element.end)]
    if heading := next((block for block in opening if block.element.heading), None):
        last = blocks[element.end - 1]
        ends_with_link = bool(last.anchors) and last.text.endswith(last.anchors[-1][1])
        reads_on = ends_with_link and titles.is_other_page(last.anchors[-1][0])
        return (
            titles.leads_elsewhere(heading)
            or reads_on
            or (element.tag == "article" and headline is not None and _has_time(element))
        )
    return element.end - element.start <= 8 and any(map(titles.leads_elsewhere, opening))


def _has_time(element: Element) -> bool:
    return element.node.css_first("time") is not None


def _under_linked_headings(document: Document, titles: _Titles) -> Iterator[range]:
    """A linked heading and what follows it in its box, up to the next heading of its level."""
    blocks = document.outline.blocks
    headings = [block for block in blocks if block.element.heading and document.is_about_article(block.element)]
    ends = dict.fromkeys(range(1, 7), len(blocks))
    for block in reversed(headings):
        level = block.element.heading
        if titles.leads_elsewhere(block):
            box = block.element
            while box.parent and (box.end - box.start < 2 or box.tag == "header"):
                box = box.parent
            yield range(block.index, min(ends[level], box.end))
        ends.update(dict.fromkeys(range(level, 7), block.index))
