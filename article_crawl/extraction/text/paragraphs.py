"""Turns the classifier's verdicts on single blocks into a text that reads as a whole."""

import re
from collections.abc import Sequence
from itertools import chain

from article_crawl.extraction.text.features import Candidate
from article_crawl.extraction.text.layout import Layout
from article_crawl.extraction.tree.outline import Block, Element
from article_crawl.extraction.tree.roles import is_named_story_body

# In log odds. Losing a paragraph is worse than keeping a stray line.
_LEAST_ODDS = -0.2
_LEAST_ODDS_INSIDE = -2.0
_MIN_REPEAT_SIZE = 80  # shorter lines, such as a refrain or a speaker's name, repeat on purpose
_MAX_BRIEF_SIZE = 500
_MAX_CREDIT_SIZE = 80
_MAX_LABELS_SIZE = 200
_MAX_BODIES = 20
_CREDIT = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|\d:\d\d|^(?:by|von|par|por|door|av) ", re.I)


def choose_paragraphs(layout: Layout, candidates: Sequence[Candidate], odds: Sequence[float]) -> list[Block]:
    blocks = _by_odds(layout, candidates, odds)
    if layout.prose.isdisjoint(blocks) and sum(block.size for block in blocks) < _MAX_LABELS_SIZE:
        # These may be stray labels ("Posted", "by"), so the page's word on where its story is counts for more.
        elements = chain(layout.outline.elements, layout.outline.blanks)
        start = layout.headline.index if layout.headline else 0
        bodies = [each for each in filter(is_named_story_body, elements) if each.end > start]
        if body := _own_body(layout, bodies):
            return list(filter(body.covers, blocks)) or list(filter(body.covers, _plain_lines(layout)))
    return blocks


def _own_body(layout: Layout, bodies: list[Element]) -> Element | None:
    """Teasers and sidebars use the same names, but hold nothing that could be the text."""
    lines = [block for block in layout.content if not block.is_link]
    holding = (body for body in bodies[:_MAX_BODIES] if any(map(body.covers, lines)))
    return next(holding, None) or (bodies[0] if len(bodies) == 1 and bodies[0].start == bodies[0].end else None)


def _by_odds(layout: Layout, candidates: Sequence[Candidate], odds: Sequence[float]) -> list[Block]:
    sure = [c.block.index for c, value in zip(candidates, odds, strict=True) if value > _LEAST_ODDS]
    if not sure:
        return _plain_lines(layout)
    even = _paragraphs_of_a_plain_brief(layout)
    kept: list[Block] = []
    homes: dict[str, Element] = {}  # a copy in another box is a pull quote or a layout for another screen
    for candidate, value in zip(candidates, odds, strict=True):
        block = candidate.block
        is_inside = (sure[0] < block.index < sure[-1] and candidate.is_structure) or block in even
        if value > (_LEAST_ODDS_INSIDE if is_inside else _LEAST_ODDS) and (
            block.size < _MIN_REPEAT_SIZE or homes.setdefault(block.text, candidate.box) is candidate.box
        ):
            kept.append(block)
    kept = _without_credits(kept, layout.prose)
    while len(kept) > 1 and kept[-1].element.heading and kept[-1].size < _MIN_REPEAT_SIZE:  # it heads something else
        kept.pop()
    return kept


def _paragraphs_of_a_plain_brief(layout: Layout) -> set[Block]:
    """A few paragraphs marked up alike are one text. The classifier has seen too few of those to know it."""
    prose = [block for block in layout.prose if layout.container.covers(block)]
    is_brief = sum(block.size for block in prose) < _MAX_BRIEF_SIZE
    return set(prose) if is_brief and len({block.element.names for block in prose}) == 1 else set()


def _without_credits(blocks: list[Block], prose: set[Block]) -> list[Block]:
    """Drop unmarked datelines and bylines from before the first paragraph."""
    first = next((place for place, block in enumerate(blocks) if block in prose), 0)
    return [b for b in blocks[:first] if b.element.heading or not _is_credit(b)] + blocks[first:]


def _is_credit(block: Block) -> bool:
    return block.size < _MAX_CREDIT_SIZE and block.element.tag != "li" and _CREDIT.search(block.text) is not None


def _plain_lines(layout: Layout) -> list[Block]:
    """The text of a page too slight for the classifier to be sure of anything."""
    lines = [b for b in layout.content if layout.container.covers(b) and not b.is_link and b not in layout.details]
    return [block for block in lines if block in layout.prose] or lines
