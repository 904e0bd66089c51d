"""Finds what may be a byline on the visible page, and describes where it stands."""

import re
from collections.abc import Iterator

from article_crawl.extraction.memo import Memo
from article_crawl.extraction.metadata.names import after_lead_in, is_agency, looks_personal, split_names
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import squeeze
from article_crawl.extraction.tree.outline import COMMENTS, Block, Element

Sighting = tuple[list[str], set[str]]  # names and features

_BYLINE_CLASS = re.compile(
    r"by-?line|author(?!i[tz])|autor|auteur|writer|reporter|creator|journalist|posted.?by|signature"
)
_PROFILE_PATH = re.compile(
    r"[/?&](?:authors?|autor(?:en|es|e|in)?|auteurs?|by|writers?|reporters?|journalist\w*|staff|contributors?"
    r"|columnists?|profiles?|redakteure?|yazar\w*)[/=]",
    re.I,
)
_SOURCE_LINE = re.compile(
    r"\W?(?:quelle|source|fuente|fonte|bron|źródło|sumber|kaynak|источник|责任?编辑?)\s?[:：]", re.I
)
_SIGN_OFF = re.compile(r"[.!?\"”“。] ?[(（]([^()（）\d]{2,50})[)）]\W{0,4}$")
_BEFORE_DATE = re.compile(r"[^\d]{0,80}")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_FUNCTION_WORD = re.compile(
    r"(?i:^(?:the|an?|our|your|my|der|die|das|eine?|im|in|zum|zur|les?|la|el|los|il) )| de[nr] "
)
_MAX_BYLINE_SIZE = 220
_MAX_MARKED = 30
_FOOT_REACH = 20  # blocks: an author's box may follow the tags and share buttons


def visible_bylines(page: ParsedPage) -> Iterator[Sighting]:
    yield from _marked(page)
    head, foot = page.credit_ranges
    blocks = page.outline.blocks
    for block in *blocks[head.start : head.stop], *blocks[max(foot.start - 2, head.stop) : foot.stop + 4]:
        if block is not page.headline and block.size < _MAX_BYLINE_SIZE and block.element.role is not COMMENTS:
            yield from _worded(page, block)
    for block in page.main_text[-2:]:
        if sign_off := _SIGN_OFF.search(block.text[-70:]):
            names = split_names(sign_off[1])
            if all(is_agency(name) or looks_personal(name) for name in names):
                yield names, {"sign-off"}


def is_plain_byline(page: ParsedPage, names: list[str]) -> bool:
    """Whether a line near the headline credits just these people."""
    head = page.credit_ranges[0]
    return not names[0].isupper() and any(
        block.size < _MAX_BYLINE_SIZE and names[0] in block.text and split_names(block.text) == names
        for block in page.outline.blocks[head.start : head.stop]
    )


def _worded(page: ParsedPage, block: Block) -> Iterator[Sighting]:
    text = block.text
    byline = after_lead_in(text)
    if byline:
        byline = after_lead_in(_spaced(block)) or byline
    if byline == "" and (following := page.outline.blocks[block.index + 1 : block.index + 2]):
        byline = following[0].text
    if byline:
        names = _as_linked(split_names(byline), block)
        opens_line = len(text) - len(byline) < 18
        is_prose = text.endswith((".", "!", "?")) and len(text) > 70
        if names and not is_prose and not (names[0][0].islower() and " " in names[0]):
            yield names, _describe(page, block, "lead-in" if opens_line else "inner lead-in")
    elif source := _SOURCE_LINE.match(text):
        yield split_names(text[source.end() :]), {"source line"}
    elif block.size < 70 and (start := _BEFORE_DATE.match(text)) and not start[0].islower():
        names = split_names(text) if looks_personal(" ".join(start[0].split()[:2])) else []
        # Without capitals, nothing tells a bare name from any other two words.
        if names and text[0].isupper() and all(map(looks_personal, names)) and text.startswith(names[0]):
            features = _describe(page, block, "bare name")
            features.update(_bare_name_features(page, block, names[0]))
            yield names, features


def _bare_name_features(page: ParsedPage, block: Block, name: str) -> Iterator[str]:
    """What tells a name from a short heading or a section's label."""
    if block.element.heading:
        yield "bare name in a heading"
    elif block.is_link:
        yield "bare name in a link"
    neighbours = page.outline.blocks[max(block.index - 1, 0) : block.index + 2]
    if any(other.size < 70 and _YEAR.search(other.text) for other in neighbours):
        yield "bare name beside a date"
    if _FUNCTION_WORD.search(name):
        yield "bare name with a function word"
    if page.headline and name.rpartition(" ")[2] in page.headline.text:
        yield "bare name in the headline"


@Memo
def _is_byline_class(names: str) -> bool:
    return bool(_BYLINE_CLASS.search(names.lower()))


def _mark(element: Element) -> str | None:
    attributes, names = element.attributes, element.names
    if element.tag == "a" and (
        "author" in (attributes.get("rel") or "") or _PROFILE_PATH.search((attributes.get("href") or "")[:300])
    ):
        return "profile link"
    if names and _is_byline_class[names]:
        return "class"
    # The readable name among generated classes.
    if "data-testid" in attributes and _is_byline_class[(attributes["data-testid"] or "")[:100]]:
        return "class"
    if "name" in names and element.parent and _is_byline_class[element.parent.names]:
        return "class"
    return None


def _marked(page: ParsedPage) -> Iterator[Sighting]:
    """Elements marked as bylines. Co-authors are marked one by one, so alike neighbours count as one byline."""
    blocks = page.outline.blocks
    head, foot = page.credit_ranges
    marked = [
        (element, mark)
        for element in page.outline.starting_in(head.start - 6, max(head.stop, foot.stop) + _FOOT_REACH)
        if (element.names or element.attributes)
        and element.end <= element.start + 12
        and element.role is not COMMENTS
        and (mark := _mark(element))
    ]
    latest: dict[tuple[str, str], tuple[int, Sighting]] = {}
    sightings: list[Sighting] = []
    for element, mark in marked[:_MAX_MARKED]:
        names = split_names(_text(element, blocks))
        if not names:
            continue
        kind = element.tag, mark if element.tag == "a" else element.names
        end, sighting = latest.get(kind, (-10, ([], set())))
        if element.start - end < 3:
            sighting[0].extend(names)
        else:
            sighting = names, _describe(page, blocks[element.start], mark)
            sightings.append(sighting)
            if "name" in element.names.lower():
                sighting[1].add("class says name")
            if element.attributes.get("itemprop"):
                sighting[1].add("microdata")
        latest[kind] = element.end, sighting
    yield from sightings


def _text(element: Element, blocks: list[Block]) -> str:
    first = blocks[element.start]
    if first.size > _MAX_BYLINE_SIZE:
        return ""
    if element.is_inline and element.end == element.start + 1:
        return element.node.text(separator=" ")
    if element.end > element.start + 1 and len(first.text) < 25 and not split_names(first.text):
        return blocks[element.start + 1].text  # the first line is a label
    return _spaced(first)


def _spaced(block: Block) -> str:
    """The block's text with a space between its elements, which style sheets often set apart."""
    if block.element.end - block.element.start == 1:
        spaced = squeeze(block.element.node.text(separator=" "))
        if spaced.replace(" ", "") == block.text.replace(" ", ""):  # no script or button among them
            return spaced
    return block.text


def _as_linked(names: list[str], block: Block) -> list[str]:
    """A link shows where a name ends."""
    labels = [label for _, label in block.anchors[:10] if split_names(label) == [label]]
    return [next((label for label in labels if name.startswith(f"{label} ")), name) for name in names]


def _describe(page: ParsedPage, block: Block, source: str) -> set[str]:
    head, foot = page.credit_ranges
    headline = page.headline
    if headline and 0 <= block.index - headline.index <= 3:
        place = "under the headline"
    elif headline and block.index < headline.index:
        place = "above the headline"
    elif block.index < head.stop:
        place = "at the top"
    else:
        place = "at the foot" if foot.start - 2 <= block.index < foot.stop + 4 else "far away"
    if not block.element.is_about_article or block in page.teasers:
        return {f"{source} in furniture", f"furniture {place}"}
    return {source, place, f"{source} {place}"}
