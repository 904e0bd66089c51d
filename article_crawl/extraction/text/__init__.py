"""The main text: choose the element that holds the story, then the blocks in it that belong to the story."""

from dataclasses import dataclass

from article_crawl.extraction.text.container import find_container
from article_crawl.extraction.text.paragraphs import choose_paragraphs
from article_crawl.extraction.tree.outline import Block, Element, Outline
from article_crawl.extraction.tree.roles import Role


@dataclass(frozen=True, slots=True)
class MainText:
    container: Element | None
    blocks: list[Block]


def find_main_text(outline: Outline, roles: dict[Element, Role], headline: Block | None) -> MainText:
    container = find_container(outline, roles, headline)
    if container is None:
        return MainText(None, [])
    return MainText(container, choose_paragraphs(outline.blocks[container.start : container.end], roles, headline))
