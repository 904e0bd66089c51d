"""Candidates from the page's body: marked-up elements, and datelines by the headline or after the text."""

import re
from collections.abc import Iterator

from article_crawl.extraction.dates.candidate import Candidate, Event
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.document import Document
from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import Block, Element

_PUBLISHED = re.compile(
    r"publi|posted|veröffentlicht|erstellt|geschrieben|pubblicat|опублик|发布|發布|公開|입력", re.IGNORECASE
)
_MODIFIED = re.compile(
    r"updat|modifi|edited|aktualis|geändert|bearbeitet|mise? à jour|actualiz|atualiz|aggiorn|bijgewerkt"
    r"|обновл|更新|수정",
    re.IGNORECASE,
)
_SITE_CLOCK = re.compile(r"today is|heute ist|©|copyright", re.I)
_DATE_NAME = re.compile(r"date|datum|time|publish|posted|byline|meta", re.I)
_DIGIT = re.compile(r"\d")
_ITEMPROPS = {"datepublished": Event.PUBLISHED, "datecreated": Event.PUBLISHED, "datemodified": Event.MODIFIED}
_MAX_LINE = 200


def in_elements(document: Document, reader: DateReader) -> Iterator[Candidate]:
    seen = 0
    for element in document.outline.elements:
        attributes = element.attributes
        stated = _ITEMPROPS.get((attributes.get("itemprop") or "").lower())
        if not (stated or element.tag == "time") or not document.is_about_article(element):
            continue
        trust = _nearness(document, element.start) or (0.6 if stated else 0)
        if not trust or _is_in_teaser(document, element):
            continue
        text = attributes.get("datetime") or attributes.get("content") or element.node.text()
        if value := reader.read(text):
            method, weight = ("microdata", 0.85) if stated else ("time", 0.72)
            yield Candidate(stated or _event_of(document, element), value, method, weight * trust, text.strip())
        if (seen := seen + 1) == 30:
            return


def in_text(document: Document, reader: DateReader) -> Iterator[Candidate]:
    blocks = document.outline.blocks
    for index in (index for zone in document.credit_ranges for index in zone):
        block = blocks[index]
        if not _may_be_dateline(document, block):
            continue
        is_marked = _is_named_as_date(block.element)
        trust = _nearness(document, index)
        found = list(reader.search(block.text))
        if not found and block.size < 60 and (day := reader.relative(block.text)):
            found = [(block.text, day)]
        for lead, value in found:
            if not lead.strip() and index and blocks[index - 1].size < 25:
                lead = blocks[index - 1].text
            event = _labelled_event(lead[-40:])
            if event or is_marked or not is_prose(block):
                weight = 0.7 if event else 0.62 if is_marked else 0.55 if block.size < 60 else 0.4
                yield Candidate(event or Event.PUBLISHED, value, "text", weight * trust, block.text)


def _may_be_dateline(document: Document, block: Block) -> bool:
    return (
        block.size <= _MAX_LINE
        and block is not document.headline
        and block not in document.teasers
        and bool(_DIGIT.search(block.text))
        and document.is_about_article(block.element)
        and not _SITE_CLOCK.search(block.text)
    )


def _is_in_teaser(document: Document, element: Element) -> bool:
    return element.end > element.start and document.outline.blocks[element.start] in document.teasers


def _nearness(document: Document, index: int) -> float:
    head, foot = document.credit_ranges
    if index in head:
        distance = index - (document.headline.index if document.headline else head.start)
        return 1 - 0.01 * (distance if distance >= 0 else -3 * distance)
    return 0.75 - 0.01 * (index - foot.start) if index in foot else 0


def _is_named_as_date(element: Element) -> bool:
    return bool(_DATE_NAME.search(f"{element.tag} {element.names} {element.parent.names if element.parent else ''}"))


def _event_of(document: Document, element: Element) -> Event:
    if _PUBLISHED.search(element.names):
        return Event.PUBLISHED
    if _MODIFIED.search(element.names):
        return Event.MODIFIED
    shown = " ".join(element.node.text().split())
    line = document.outline.blocks[element.start].text if shown and element.end > element.start else ""
    return _labelled_event(line[:_MAX_LINE].partition(shown)[0][-40:] + shown if line else "") or Event.PUBLISHED


def _labelled_event(lead: str) -> Event | None:
    """The event named by the label nearest to the date."""
    labels = [
        (match.start(), event)
        for pattern, event in ((_PUBLISHED, Event.PUBLISHED), (_MODIFIED, Event.MODIFIED))
        for match in pattern.finditer(lead)
    ]
    return max(labels, key=lambda label: label[0])[1] if labels else None
