"""Finds the lines, such as "Loading…", that stand where a script is to put text. Their shape tells, in any language."""

import re
from collections.abc import Mapping
from itertools import islice

from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.scripts import active_scripts
from article_crawl.extraction.tree.outline import Block, Element

LONGEST = 120  # sizes of text
CREDITS = 90
SHORT = 24
FEW_WORDS = 4
MOST_LINES = 3
LOADING = re.compile(
    r"\W*(?:(?:loading|please wait|lädt|wird geladen|laden|chargement|cargando|carregando|caricamento|загрузка"
    r"|読み込み中|加载中|載入中)[^.!?]{0,30})?\W*",
    re.I,
)
_ELLIPSES = ("…", "...", "⋯", "‥", "。。。", "・・・")
_BUSY_NAME = re.compile(r"spinner|skeleton|shimmer|placeholder|progressbar|(?<![a-z])(?:pre)?load(?:er|ing)", re.I)


def without_placeholders(page: ParsedPage, blocks: list[Block]) -> list[Block]:
    """`blocks` are the page's text. The very list comes back unless it ends in a placeholder."""
    end = len(blocks)
    while end > max(len(blocks) - MOST_LINES, 0):
        if not is_placeholder(blocks[end - 1], blocks[: end - 1]):
            break
        end -= 1
    return blocks[:end] if end < len(blocks) and active_scripts(page) else blocks


def is_placeholder(block: Block, before: list[Block]) -> bool:
    """`before` is the text that it follows."""
    if block.size > LONGEST or block.anchors:
        return False
    text, words = block.text, block.text.count(" ") + 1
    boxes = (box for box in islice(block.element.lineage(), 3) if box.end - box.start <= MOST_LINES)
    if any(is_busy(box.names, box.attributes) for box in boxes):
        return True
    if not any(map(str.isalpha, text)):
        return text.endswith(_ELLIPSES) and is_only_credits(before)
    if not text.endswith(_ELLIPSES):
        return words <= FEW_WORDS and not text.endswith(".") and LOADING.fullmatch(text) is not None
    if is_only_credits(before) or LOADING.fullmatch(text):
        return True
    # A story may trail off too, but in a paragraph like its others.
    is_apart = _make_of(block.element) != _make_of(before[-1].element)
    return text[0].isalpha() and (words <= FEW_WORDS if is_apart else words <= 2 and block.size <= SHORT)


def is_only_credits(text: list[Block]) -> bool:
    """Whether it is no more than a byline and a date, which pass for the text of a page that has no other."""
    return len(text) <= MOST_LINES + 1 and sum(block.size for block in text) < CREDITS


def is_busy(names: str, attributes: Mapping[str, str | None]) -> bool:
    """Whether an element is marked as waiting."""
    return attributes.get("aria-busy") == "true" or _BUSY_NAME.search(names) is not None


def _make_of(element: Element) -> tuple[str, str, Element | None]:
    return element.tag, element.names, element.parent
