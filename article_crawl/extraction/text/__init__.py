"""The main text: choose the element that holds the story, then the blocks in it that belong to the story."""

from dataclasses import dataclass

from article_crawl.extraction.text.container import find_container
from article_crawl.extraction.text.paragraphs import choose_paragraphs
from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import Block, Element, Outline
from article_crawl.extraction.tree.roles import Role


@dataclass(frozen=True, slots=True)
class MainText:
    container: Element | None
    blocks: list[Block]


def find_main_text(
    outline: Outline, roles: dict[Element, Role], headline: Block | None, teasers: frozenset[Block]
) -> MainText:
    if not any(is_prose(b) and b not in teasers and roles[b.element] is Role.CONTENT for b in outline.blocks):
        teasers = frozenset()  # they are all the text that a listing has
    container = find_container(outline, roles, headline, teasers)
    if container is None:
        return MainText(None, [])
    blocks = [block for block in outline.blocks[container.start : container.end] if block not in teasers]
    return MainText(container, choose_paragraphs(blocks, roles, headline))
