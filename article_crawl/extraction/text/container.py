"""Finds the element with the most prose and the least of anything else."""

from itertools import accumulate

from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import Block, Element, Outline
from article_crawl.extraction.tree.roles import Role

# An inner element is preferred to the best one while it keeps this share of the score.
_KEPT_SHARE = 0.88


def find_container(
    outline: Outline, roles: dict[Element, Role], headline: Block | None, teasers: frozenset[Block]
) -> Element | None:
    if not outline.blocks:
        return None
    foreign = _in_other_posts(outline, headline)
    values = (
        _value(block, roles[block.element], headline, block in teasers or block.element in foreign)
        for block in outline.blocks
    )
    totals = [0.0, *accumulate(values)]

    def score(element: Element) -> float:
        return totals[element.end] - totals[element.start]

    boxes = [element for element in outline.elements if element.end > element.start and not element.is_inline]
    best = max(boxes, key=score)
    if score(best) <= 0:
        return outline.elements[0]
    floor = _KEPT_SHARE * score(best)
    for element in boxes:
        is_inside = best.start <= element.start and element.end <= best.end
        if is_inside and element.end - element.start > 1 and score(element) >= floor:
            best = element
    return best


def _in_other_posts(outline: Outline, headline: Block | None) -> set[Element | None]:
    """Elements of the <article>s beside the one that has both the headline and some prose."""
    posts = [element for element in outline.elements if element.tag == "article"]
    own = next((post for post in reversed(posts) if post.covers(headline)), None)
    foreign: set[Element | None] = set()
    if own and any(map(is_prose, outline.blocks[own.start : own.end])):
        foreign.update(post for post in posts if post.start >= own.end or post.end <= own.start)
        for element in outline.elements:
            if element.parent in foreign:
                foreign.add(element)
    return foreign


def _value(block: Block, role: Role, headline: Block | None, is_foreign: bool) -> float:
    if role is Role.DETAIL or block is headline:
        return 0
    if role is not Role.CONTENT or is_foreign:
        return -0.15 * min(block.size, 100)
    if is_prose(block):
        is_above_headline = headline is not None and block.index < headline.index
        return (block.size - block.link_size) * (0.3 if is_above_headline else 1)
    return -block.size - 10 if block.is_link else 0
