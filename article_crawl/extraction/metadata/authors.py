"""The authors, from the most reliable source that names any."""

import re
from collections.abc import Iterator

from article_crawl.extraction.document import Document
from article_crawl.extraction.metadata.names import LEAD_IN, split_names
from article_crawl.extraction.tree.outline import Element

_META_KEYS = ("byl", "author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "citation_author")
_BYLINE_NAME = re.compile(r"byline|author|autor|auteur", re.I)
_MAX_BYLINE_SIZE = 160


def find_authors(document: Document) -> tuple[str, ...]:
    site = (document.site_name or "").casefold()
    for source in _in_jsonld, _in_meta, _in_marked_elements, _in_text:
        for bylines in source(document):
            names = {name.casefold(): name for byline in bylines for name in split_names(byline)}
            names.pop(site, None)
            if names:
                return tuple(names.values())
    return ()


def _in_jsonld(document: Document) -> Iterator[list[str]]:
    jsonld = document.jsonld
    names = []
    for author in jsonld.values(document.article_entity, "author"):
        person = author if isinstance(author, dict) else {"name": author}
        in_parts = " ".join(jsonld.strings(person, "givenName") + jsonld.strings(person, "familyName"))
        names += jsonld.strings(person, "name") or [in_parts]
    yield names


def _in_meta(document: Document) -> Iterator[list[str]]:
    return map(document.meta.all, _META_KEYS)


def _in_marked_elements(document: Document) -> Iterator[list[str]]:
    for zone in document.credit_ranges:
        marked = [
            element
            for element in document.outline.elements
            if element.start in zone and _is_byline(element) and document.is_about_article(element)
        ][:20]
        for element in marked:
            blocks = document.outline.blocks[element.start : min(element.end, element.start + 6)]
            if not blocks or blocks[0].size > _MAX_BYLINE_SIZE:
                continue
            if element.is_inline:  # co-authors are marked one by one
                alike = (other for other in marked if (other.names, other.tag) == (element.names, element.tag))
                yield [other.node.text() for other in alike if other.start - element.start < 4]
            elif not any(other.parent is element for other in marked):
                yield [blocks[0].text]


def _is_byline(element: Element) -> bool:
    return element.attributes.get("rel") == "author" or bool(element.names and _BYLINE_NAME.search(element.names))


def _in_text(document: Document) -> Iterator[list[str]]:
    for index in document.credit_ranges[0]:
        block = document.outline.blocks[index]
        lead_in = LEAD_IN.match(block.text)
        if lead_in and block.size < 100 and block is not document.headline and document.is_about_article(block.element):
            byline = block.text[lead_in.end() :]
            if not byline[:1].islower():
                yield [byline]
