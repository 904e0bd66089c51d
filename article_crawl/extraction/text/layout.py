"""Sorts a page's blocks, and finds the element with the most prose and the least of anything else."""

import re
from itertools import accumulate
from operator import attrgetter

from article_crawl.extraction.text.cues import is_ticking
from article_crawl.extraction.tree.outline import CONTENT, DETAIL, Block, Element, Outline

# An inner element is preferred to the best one while it keeps this share of the score.
_KEPT_SHARE = 0.88
# What a run of teasers, links or furniture costs the element around it. Its length doesn't count, as that changes.
_FOREIGN_VALUE = -60
_ABOVE_HEADLINE_SHARE = 0.3
_MIN_SECTION_PARAGRAPHS = 3
_MIN_DETAIL_SIZE = 150  # a longer "byline" or "caption" may be a misnamed paragraph
_SENTENCE_END = re.compile(r"""(?:[^\W\d]{2}[.!?…]|[。！？؟।۔։።]|[\u0e01-\u0e4e])["'”’»“)」]?$""")
_LEADING_LABEL = re.compile(r"(?:by|published|posted|updated|last updated|first published)\b[^.]*\d{4}", re.I)


def is_prose(block: Block) -> bool:
    """Tells running text from labels and links."""
    if block.element.heading or block.link_size > 0.6 * block.size:
        return False
    if block.size < 120 and _LEADING_LABEL.match(block.text):
        return False
    if block.size >= (60 if block.text.endswith(".") else 90):
        return True
    return block.size >= 30 and bool(_SENTENCE_END.search(block.text[-4:]))


class Layout:
    def __init__(self, outline: Outline, headline: Block | None, teasers: frozenset[Block]) -> None:
        self.blocks = outline.blocks
        self.outline = outline
        self.body = outline.elements[0]
        self.headline = headline
        self._about = [block for block in self.blocks if block.element.role <= DETAIL and block is not headline]
        self.details = {block for block in self._about if block.element.role is DETAIL}
        self.prose = {block for block in self._about if block.element.role is CONTENT and is_prose(block)}
        teasers -= self._too_long_to_tease(teasers)
        self.teasers = frozenset() if self.prose <= teasers else teasers  # they are all the text that a listing has
        # The blocks that may be part of the text.
        self.content = [
            block
            for block in self._about
            if block not in self.teasers
            and (
                block.size >= _MIN_DETAIL_SIZE if block in self.details else block.is_link or not is_ticking(block.text)
            )
        ]
        self.other_posts = self._find_other_posts(outline.elements)
        self.container = self._find_container(outline.elements)

    def _too_long_to_tease(self, teasers: frozenset[Block]) -> set[Block]:
        """Runs of paragraphs that follow a linked heading or picture, but are the bulk of the story."""
        found: set[Block] = set()
        run: list[Block] = []
        for block in sorted(teasers & self.prose, key=attrgetter("index")):
            if run and block.index > run[-1].index + 1:
                run = []
            if not (block.anchors and block.text.startswith(block.anchors[0][1])):
                run.append(block)
                if len(run) >= _MIN_SECTION_PARAGRAPHS:
                    found.update(run[-_MIN_SECTION_PARAGRAPHS:])
        return found if _size(found) > _size(self.prose - teasers) else set()

    def _find_other_posts(self, elements: list[Element]) -> set[Element | None]:
        """Elements of the <article>s beside the one that has both the headline and some prose."""
        posts = [element for element in elements if element.tag == "article"]
        own = next((post for post in reversed(posts) if post.covers(self.headline)), None)
        if own is None or self.prose.isdisjoint(self.blocks[own.start : own.end]):
            return set()
        foreign: set[Element | None] = {post for post in posts if post.start >= own.end or post.end <= own.start}
        if foreign:
            for element in elements:
                if element.parent in foreign:
                    foreign.add(element)
        return foreign

    def _find_container(self, elements: list[Element]) -> Element:
        values: list[float] = [0] * len(self.blocks)
        top = self.headline.index if self.headline else 0
        expected = 0  # the index of the next block, unless something foreign comes first
        for block in self._about:
            if (
                block in self.teasers
                or block.element in self.other_posts
                or (block.is_link and block not in self.details)
            ):
                continue
            if block.index > expected + (expected == top):
                values[expected] = values[block.index - 1] = _FOREIGN_VALUE / 2
            expected = block.index + 1
            if block in self.prose:
                share = _ABOVE_HEADLINE_SHARE if block.index < top else 1
                values[block.index] = share * (block.size - block.link_size)
        if expected < len(values):
            values[expected] = values[-1] = _FOREIGN_VALUE / 2
        totals = [0.0, *accumulate(values)]
        elements = [element for element in elements if not element.is_inline and element.role <= DETAIL]
        scores = [totals[element.end] - totals[element.start] for element in elements]
        best_score = max(scores, default=0)
        if best_score <= 0:
            return self.body
        best = elements[scores.index(best_score)]
        floor = _KEPT_SHARE * best_score
        for element, score in zip(elements, scores, strict=True):
            if score >= floor and best.start <= element.start < element.end - 1 < best.end:
                best = element
        return best


def _size(blocks: set[Block]) -> int:
    return sum(block.size for block in blocks)
