"""Tells running text from labels and links."""

import re

from article_crawl.extraction.tree.outline import Block

_SENTENCE_END = re.compile(r"""(?:[^\W\d]{2}[.!?…]|[。！？؟।۔։።]|[\u0e01-\u0e4e])["'”’»“)」]?$""")
_LEADING_LABEL = re.compile(r"(?:by|published|posted|updated|last updated|first published)\b[^.]*\d{4}", re.I)


def is_prose(block: Block) -> bool:
    if block.element.heading or block.link_size > 0.6 * block.size:
        return False
    if block.size < 120 and _LEADING_LABEL.match(block.text):
        return False
    if block.size >= (60 if block.text.endswith(".") else 90):
        return True
    return block.size >= 30 and bool(_SENTENCE_END.search(block.text[-4:]))
