"""Text that a page holds only in its JSON-LD `articleBody`, for scripts to show."""

import re
from collections.abc import Sequence

from article_crawl.extraction.strings import plain, size, unescape, words
from article_crawl.extraction.tree.outline import Block, Element

_PARAGRAPH_BREAK = re.compile(r"[\r\n]+|<br\s*+/?>|</(?:p|div|li|h[1-6]|blockquote|tr)>", re.I)
_SCRIPT = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.I | re.S)
_SCRAP_SIZE = 100  # "Loading…", "Please turn on JavaScript"
_MIN_OUTWEIGHING = 2
_RUN = 4  # words
_MAX_SHARED = 0.1


def is_only_declared(shown: Sequence[Block], declared_body: str) -> bool:
    """Whether the markup has none of the story. A page that shows its opening, as at a paywall, has some."""
    shown_size = sum(block.size for block in shown)
    if size(declared_body) < max(_MIN_OUTWEIGHING * shown_size, _SCRAP_SIZE):
        return False
    if shown_size < _SCRAP_SIZE:
        return True
    runs = _runs(" ".join(block.text for block in shown))
    opens_alike = any(block.text[:20] in declared_body for block in shown[:5] if block.size >= _SCRAP_SIZE)
    return not opens_alike and len(runs & _runs(plain(declared_body))) <= _MAX_SHARED * len(runs)


def declared_blocks(declared_body: str, body: Element, index: int) -> list[Block]:
    """Its paragraphs, as blocks that all stand at `index` and are not in the outline."""
    lines = map(plain, _PARAGRAPH_BREAK.split(_SCRIPT.sub("", unescape(declared_body))))
    return [Block(index, line, body, [], size(line), 0) for line in lines if line]


def _runs(text: str) -> set[tuple[str, ...]]:
    tokens = words(text)
    return {tuple(tokens[start : start + _RUN]) for start in range(len(tokens) - _RUN + 1)}
