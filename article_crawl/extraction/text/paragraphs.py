"""Drops the headline, bylines, captions and link lists from the story's element."""

from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import Block, Element
from article_crawl.extraction.tree.roles import Role


def choose_paragraphs(blocks: list[Block], roles: dict[Element, Role], headline: Block | None) -> list[Block]:
    kept = [
        block
        for block in blocks
        if roles[block.element] is Role.CONTENT and block is not headline and not _is_signpost(block)
    ]
    prose = [position for position, block in enumerate(kept) if is_prose(block)]
    if not prose:
        return kept
    start, end = prose[0], prose[-1] + 1
    while start and _opens_story(kept[start - 1], headline):
        start -= 1
    while end < len(kept) and kept[end].element.tag in ("p", "li", "pre", "tr"):
        end += 1
    return kept[start:end]


def _is_signpost(block: Block) -> bool:
    """A line that only points to another page. A heading that links to itself is not one."""
    return block.is_link and not (block.element.heading and block.anchors[0][0].startswith("#"))


def _opens_story(block: Block, headline: Block | None) -> bool:
    is_below_headline = headline is None or block.index > headline.index
    return is_below_headline and bool(block.element.heading or block.element.tag == "li")
