"""Finds the box at which a story breaks off, and says what it asks of the reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from article_crawl.extraction.memo import Memo
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.text.layout import is_prose
from article_crawl.extraction.tree.outline import COMMENTS, CONTENT, Block, Element
from article_crawl.extraction.tree.roles import is_named_story_body
from article_crawl.extraction.walls import controls, wording
from article_crawl.extraction.walls.phrases import spaced

_REACH = 6  # blocks after the text
_MOST_BLOCKS = 30
_MOST_LEVELS = 8
_TERSE = 110  # sizes of text
_PARAGRAPH = 250
_LONGEST_LINE = 400
_LONGEST_PROMPT = 900

_WALL_NAME = re.compile(
    r"(?<!no-)(?<!non-)(?:pay|reg|registration|login|sub|subscription|premium|content)[-_]?(?:wall|gate\b|barrier)"
    r"|piano[-_]?(?:offer|inline)|(?:subscriber|member)s?[-_]?only|(?:content|article)[-_]{0,2}(?:lock|restrict)"
    r"|(?:locked|restricted|gated)[-_]?(?:content|article)|post-upgrade-cta|pmpro_content_message|mepr-unauthorized"
    r"|rcp_restricted|post-password|poool|laterpay|zephr|barrier"
)
_ACCOUNT_URL = re.compile(
    r"(?<![a-z])(?:subscri(?:be|ptions?)|log-?in|sign[-_]?(?:in|up)|regist(?:er|ration|ro)|checkout|paywall|membership"
    r"|abos?|abonn?e\w*|abbona\w*|suscri\w+|assin[ae]\w*|prenumer\w+|tilaa|anmelden|connexion|account|offers?|plans)"
    r"(?![a-z]|-\w+-)",
    re.I,
)
_CURRENCY = r"[$€£¥₹₽₩₺₪฿]"
_PRICE = re.compile(
    rf"{_CURRENCY} ?\d|\d ?(?:{_CURRENCY}|円|元|원|(?:kr|zł|kč|ft|chf|eur|euros?|usd|руб|lei|tl)\b)", re.I
)


@dataclass(frozen=True, slots=True)
class Prompt:
    start: int  # the index of its first block
    withholds: bool = False  # it says that there is more to read, and how
    is_terse: bool = False  # and does so in a few words, as a story about paywalls would not
    is_named_wall: bool = False
    offers: bool = False  # a price, a form, or a link to sign in or subscribe
    is_appeal: bool = False  # for a gift, an address or a comment
    is_hidden: bool = False
    locks: bool = False  # with the post's own password, or until the reader consents


def find_prompts(page: ParsedPage, text: Sequence[Block]) -> Iterator[Prompt]:
    """Those that no more of the story follows, from the top down."""
    blocks, own = page.outline.blocks, set(text)
    start, stop = _window(page, text)
    for block in blocks[start:stop]:
        if block.index < start or block.size > _LONGEST_LINE or block.element.role is COMMENTS:
            continue
        wall = _wall_around(page, block)
        if block in own and not (wall or _may_open_a_prompt(block)):
            continue
        box = _box_of(page, block, wall, text)
        if box is None or box.end - box.start == 1:  # a bare line, which the next ones may go on from
            lines = [block, *(each for each in blocks[block.index + 1 : block.index + 3] if each.size <= _PARAGRAPH)]
        else:
            lines = blocks[box.start : min(box.end, box.start + _MOST_BLOCKS)]
            start = box.end
        if prompt := _read_prompt(lines, box, bool(wall), text):
            yield prompt


def find_lock(page: ParsedPage, text: Sequence[Block]) -> Prompt | None:
    """A password or consent form that is all of the story's body."""
    if (headline := page.headline) is None:
        return None
    body = page.outline.elements[0].node
    fields = controls.password_fields(body)
    says_consent = len(wording.CONSENT.found_in(spaced(" ".join(block.text for block in text)))) > 1
    buttons = controls.accept_buttons(body) if says_consent and len(text) <= _REACH else []
    for control, box in controls.boxes_around(page, fields + buttons).items():
        is_password = control.tag == "input" and (control.attributes.get("type") or "").lower() == "password"
        is_locked = is_password and controls.asks_only_for_a_password(control)
        end = text[-1].index if text else headline.index
        if box.role is not CONTENT and box.tag != "label":
            continue
        if box.end <= headline.index or box.start > end + _REACH or _is_hidden(box):
            continue
        form = next((each for each in islice(box.lineage(), _MOST_LEVELS) if each.tag == "form"), box)
        before = [block for block in text if block.index < form.start or form.covers(headline)]
        if is_password:
            story = [block for block in before if is_prose(block) and not _asks_to_log_in(block)]
            if story and not (is_locked and len(story) == 1 and story[0].size <= _TERSE):
                if is_locked and not form.covers(headline):
                    return Prompt(form.start, locks=True)
                continue
            if not (is_locked or text):
                continue
        elif not _is_consent_prompt(text, box, headline):
            continue
        return Prompt(headline.index, locks=True)
    return None


def _is_consent_prompt(text: Sequence[Block], box: Element, headline: Block) -> bool:
    """Unlike a story about cookies, it speaks as the site, and its buttons are in the story's own box."""
    is_inside = any(each.tag == "article" or is_named_story_body(each) for each in box.lineage())
    is_worded = all(wording.CONSENT.occur_in(spaced(block.text)) for block in text if is_prose(block))
    return is_inside and is_worded and (box.covers(text[0]) or box.covers(headline))


def _asks_to_log_in(block: Block) -> bool:
    said = spaced(block.text)
    return block.size <= _PARAGRAPH and (wording.PASSWORD.occur_in(said) or wording.LOGIN.occur_in(said))


def is_wall_name(element: Element) -> bool:
    return _names_a_wall[element.names]


@Memo
def _names_a_wall(names: str) -> bool:
    return _WALL_NAME.search(names.lower()) is not None


def _window(page: ParsedPage, text: Sequence[Block]) -> tuple[int, int]:
    """The blocks among which a prompt may begin: the end of the text, and a few more."""
    top = page.headline.index + 1 if page.headline else 0
    stop = max(text[-1].index + 1 if text else top, top) + _REACH
    size = 0
    for block in reversed(text):
        size += block.size
        if size > _LONGEST_PROMPT:
            top = max(top, block.index + 1)
            break
    return max(top, stop - _MOST_BLOCKS), stop


def _wall_around(page: ParsedPage, block: Block) -> Element | None:
    for element in islice(block.element.lineage(), _MOST_LEVELS):
        if element.covers(page.headline):
            break
        if element.names and _names_a_wall[element.names]:
            return element
    return None


def _may_open_a_prompt(block: Block) -> bool:
    """Of a line that was taken for the story's."""
    return _links_to_an_account(block) or wording.THE_REST.occur_in(spaced(block.text))


def _links_to_an_account(block: Block) -> bool:
    return any(_ACCOUNT_URL.search(href[:200]) for href, _ in block.anchors)


def _box_of(page: ParsedPage, block: Block, wall: Element | None, text: Sequence[Block]) -> Element | None:
    """The widest element around a line that holds none of the story before it."""
    previous = next((each for each in reversed(text) if each.index < block.index and is_prose(each)), None)
    box = None
    for element in islice(block.element.lineage(), _MOST_LEVELS):
        if element.covers(page.headline) or element.covers(previous) or element.parent is None:
            break
        box = element
        if element is wall and element.end - element.start > 1:
            break
    return box


def _read_prompt(lines: list[Block], box: Element | None, is_named: bool, text: Sequence[Block]) -> Prompt | None:
    said = spaced(" ".join(line.text[:_LONGEST_LINE] for line in lines))
    is_small = box is not None and box.end - box.start <= _MOST_BLOCKS
    node = box.node if box and is_small else None
    has_form = bool(node and (node.tag == "form" or node.css_first(f"form, {controls.PASSWORD_FIELD}")))
    if node and (is_named or has_form or wording.THE_REST.occur_in(said)):
        said += spaced(controls.button_labels(node))
    has_access = wording.ACCESS.occur_in(said)
    has_price = any(line.size <= _TERSE and _PRICE.search(line.text) for line in lines)
    offers = has_form or any(map(_links_to_an_account, lines)) or (has_price and (has_access or len(lines) > 1))
    if not (has_access or offers):
        return None
    start = lines[0].index
    story_after = [block for block in text if block.index >= start and is_prose(block) and not _sells(block)]
    if sum(block.size for block in story_after) > _PARAGRAPH:
        return None
    withholds = (has_access or offers) and wording.THE_REST.occur_in(said)
    names = " ".join(each.names for each in islice(lines[0].element.lineage(), 3))
    return Prompt(
        start,
        withholds=withholds,
        is_terse=withholds and any(map(_is_terse_demand, lines[:3])),
        is_named_wall=is_named,
        offers=offers or (is_named and has_access),
        is_appeal=wording.APPEAL.occur_in(said + spaced(names)),
        is_hidden=_is_hidden(lines[0].element),
    )


def _sells(block: Block) -> bool:
    said = spaced(block.text[:_LONGEST_LINE])
    return wording.ACCESS.occur_in(said) or wording.THE_REST.occur_in(said) or _links_to_an_account(block)


def _is_terse_demand(block: Block) -> bool:
    said = spaced(block.text[:_LONGEST_LINE])
    is_quoted = any(mark in block.text for mark in '"“”«»「')
    return block.size <= _TERSE and not is_quoted and wording.THE_REST.occur_in(said) and wording.ACCESS.occur_in(said)


def _is_hidden(element: Element) -> bool:
    return any(each.hidden for each in islice(element.lineage(), _MOST_LEVELS))
