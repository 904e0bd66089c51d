"""Tells a story that breaks off at a wall from one that is whole, whatever follows it."""

import re
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter

from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import count_words, plain, size
from article_crawl.extraction.text.layout import is_prose
from article_crawl.extraction.tree.outline import CONTENT, Block
from article_crawl.extraction.walls import controls, prompts
from article_crawl.extraction.walls.prompts import Prompt

_ENOUGH = 4  # points
_SERVED = -10  # whatever a prompt says, the text behind it has come too
_LOCKED = 700  # sizes of text
_SHORT = 1200
_LONG = 2500
_LONGEST = 5000
_LINE = 100
_FEWEST_MISSING = 80  # words
_MOST_SECTIONS = 3
_LAST_LINES = 4
_MOST_LEVELS = 12
_FADE_NAME = re.compile(r"fade(?![-_]?(?:in|up))|truncat|blur|gradient", re.I)
_SIMPLE_SELECTOR = re.compile(r"[a-z]{0,10}[.#][A-Za-z_][\w-]{0,80}", re.A)
_NO_PROMPT = Prompt(-1)


def shown_part(page: ParsedPage, text: list[Block], *, is_paywalled: bool) -> list[Block] | None:
    """If a wall keeps the rest of the story back, the text without the wall's prompt."""
    total = _size(text)
    if total > (_LONGEST if is_paywalled else _LONG) and not prompts.meets_a_named_wall(page, text[-1]):
        return None
    fields = controls.password_fields(page.layout.body.node) if total <= _LOCKED else []
    if total <= _LOCKED and (lock := prompts.find_lock(page, text, fields)):
        return _before(lock, text)
    declared = _declared_points(page, text, is_paywalled)
    is_suspect = total <= 2 * _LINE or fields or declared > 0 or (total <= _SHORT and _fades(text))
    if not (is_suspect or prompts.may_demand(page, text, is_short=total <= _SHORT)):
        return None
    for prompt in *prompts.find_prompts(page, text), _NO_PROMPT:
        shown = text if prompt is _NO_PROMPT else _before(prompt, text)
        if declared + _points(prompt, shown) >= _ENOUGH and (shown or prompt is not _NO_PROMPT):
            return shown
    return None


def _before(prompt: Prompt, text: list[Block]) -> list[Block]:
    shown = [block for block in text if block.index < prompt.start]
    while shown and shown[-1].element.heading and not is_prose(shown[-1]) and shown[-1].size < _LINE:
        shown.pop()  # it heads the prompt
    return shown


def _points(prompt: Prompt, shown: Sequence[Block]) -> int:
    total = _size(shown)
    breaks_off = bool(shown) and _breaks_off(shown[-1])
    signals = {
        "says that there is more": (prompt.withholds, 2),
        "says so tersely": (prompt.is_terse, 2),
        "named as a wall": (prompt.is_named_wall, 2),
        "offer": (prompt.offers, 1),
        "stands in the text's place": (prompt.replaces_text, 2),
        "appeal": (prompt.is_appeal and not prompt.is_terse, -1 if prompt.withholds else -2),
        "hidden until a meter runs out": (prompt.is_hidden, -4),
        "breaks off": (breaks_off, 2),
        "short text": (total <= _SHORT, 1),
        "reads as a whole story": (total > _SHORT and not (prompt.withholds or breaks_off), -1),
        "long text": (total > _LONG, -1),
    }
    return sum(points for applies, points in signals.values() if applies)


def _fades(text: Sequence[Block]) -> bool:
    """The prompt's own lines may end the text."""
    return any(map(_breaks_off, text[-_LAST_LINES:]))


def _breaks_off(last: Block) -> bool:
    if prompts.ends_in_ellipsis(last):
        return True
    following = last.element.node.next
    if following is not None and following.is_text_node:
        following = following.next
    names = [element.names for element in islice(last.element.lineage(), 2)]
    if following is not None and following.is_element_node:
        names.append((following.attributes.get("class") or "")[:200])
    return _FADE_NAME.search(" ".join(names)) is not None


def _declared_points(page: ParsedPage, text: Sequence[Block], is_paywalled: bool) -> int:
    """What the page says of the whole story, against what is there."""
    return is_paywalled + (_length_points(page, text, is_paywalled) or _section_points(page, text, is_paywalled))


def _length_points(page: ParsedPage, text: Sequence[Block], is_paywalled: bool) -> int:
    count = str(page.article_entity.get("wordCount") or page.meta.microdata("wordCount") or "")[:9]
    declared = int(count) if count.isdecimal() else 0
    if not declared and not (is_paywalled and page.declared_body):
        return 0
    shown = "\n".join(block.text for block in text)
    words = count_words(shown)
    if 0.8 * declared <= words <= 1.25 * declared:
        return _SERVED if size(shown) > _SHORT else -2  # a teaser's words may be all that was counted
    if 0.8 * declared <= len(shown) <= 1.25 * declared and not is_paywalled:  # some sites count letters
        return 0
    if is_paywalled and size(page.declared_body) > 2 * size(shown):
        declared = max(declared, count_words(plain(page.declared_body)))
    if declared < max(2 * words, words + _FEWEST_MISSING):
        return 0
    # The words may be on the page, though they were not taken for the text, or on its next page.
    prose = (block.text for block in page.layout.prose if block.element.role is CONTENT and block not in page.teasers)
    has_next = any("next" in (link.attributes.get("rel") or "") for link in page.declarations("link"))
    return 0 if 2 * count_words(" ".join(prose)) > declared or (has_next and not is_paywalled) else 3


def _section_points(page: ParsedPage, text: Sequence[Block], is_paywalled: bool) -> int:
    """By whether the section that the page declares as paywalled has anything in it."""
    parts = [part for part in page.jsonld.values(page.article_entity, "hasPart") if isinstance(part, dict)]
    named = (selector for part in parts for selector in page.jsonld.strings(part, "cssSelector"))
    selectors = list(islice(filter(_SIMPLE_SELECTOR.fullmatch, named), _MOST_SECTIONS))
    if not (selectors and is_paywalled):
        is_served = bool(text) and prompts.is_behind_a_wall(page, max(text[-_LAST_LINES:], key=attrgetter("size")))
        behind = (
            [block for block in text if block.size > _LINE and prompts.is_behind_a_wall(page, block)]
            if is_served
            else []
        )
        return _SERVED * (_size(behind) > _LOCKED)
    sections = {node.mem_id for node in page.tree.css(", ".join(selectors))}
    inside = [
        block
        for block in text
        if any(each.node.mem_id in sections for each in islice(block.element.lineage(), _MOST_LEVELS))
    ]
    if inside:
        return _SERVED * (_size(inside) > _LOCKED)
    return 2 if _size(text) <= _LOCKED or (sections and _size(text) <= _SHORT) else 1  # selectors are often stale


def _size(blocks: Sequence[Block]) -> int:
    return sum([block.size for block in blocks])
