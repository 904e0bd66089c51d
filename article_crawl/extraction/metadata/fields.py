"""Fields that a page simply declares."""

import re
from collections.abc import Iterable

from article_crawl.extraction.document import Document
from article_crawl.extraction.metadata.catalogue import facets, sections
from article_crawl.extraction.metadata.languages import guess_language
from article_crawl.extraction.strings import plain
from article_crawl.extraction.tree.jsonld import types

_TAG_SEPARATOR = re.compile(r"[,;，、،]")
_PLACEHOLDERS = frozenset({"", "null", "none", "undefined"})
_MAX_TAGS = 100
_MAX_TAG_LENGTH = 200


def section(document: Document) -> str | None:
    return sections(document)[0]


def tags(document: Document) -> tuple[str, ...]:
    """The keywords from the best source that has any, then the catalogue's facets."""
    terms = [term for facet in facets(document).values() for term in facet]
    found: dict[str, str] = {}
    for tag in *_keywords(document, terms), *terms:
        if tag.casefold() not in _PLACEHOLDERS and len(tag) <= _MAX_TAG_LENGTH:
            found.setdefault(tag.casefold(), tag)
    return tuple(found.values())[:_MAX_TAGS]


def _keywords(document: Document, facet_terms: list[str]) -> Iterable[str]:
    meta = document.meta
    values = (
        meta.all("article:tag")
        or document.article_strings("keywords")
        or meta.all("news_keywords")
        or meta.all("parsely-tags")
        or meta.all("keywords")
    )
    if len(values) != 1:  # separate values are whole tags, commas and all: "Portland, Oregon"
        return values or _linked_tags(document)
    if values[0] in facet_terms:
        return values
    return [tag.strip() for tag in _TAG_SEPARATOR.split(values[0])]


def _linked_tags(document: Document) -> list[str]:
    head, foot = document.credit_ranges
    return [
        plain(element.node.text())
        for element in document.outline.elements
        if element.tag == "a"
        and element.attributes.get("rel") == "tag"
        and head.start <= element.start < max(head.stop, foot.stop)
        and document.is_about_article(element)
    ]


def description(document: Document) -> str | None:
    declared = document.meta.first("og:description", "description", "twitter:description", "dc.description", "lp")
    return declared or next(iter(document.article_strings("description")), None)


def language(document: Document) -> str | None:
    """The declared language, or else a guess from the main text."""
    if document.language:
        return document.language
    return guess_language(" ".join(block.text for block in document.main_text.blocks[:30]))


def image(document: Document) -> str | None:
    keys = "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"
    declared = (
        *filter(None, map(document.meta.first, keys)),
        *document.article_strings("image", inner="url")[:3],
        *document.article_strings("thumbnailUrl")[:1],
    )
    return next(filter(None, map(document.resolve, declared)), None)


def paywalled(document: Document) -> bool:
    meta, jsonld = document.meta, document.jsonld
    if (meta.first("article:content_tier") or "").lower() in ("locked", "metered"):
        return True
    pages = [document.article_entity, *(entity for entity in jsonld.entities if "webpage" in types(entity))][:4]
    parts = [part for page in pages for part in jsonld.values(page, "hasPart") if isinstance(part, dict)]
    answers = [answer for part in (*pages, *parts) for answer in jsonld.values(part, "isAccessibleForFree")]
    answers.append(meta.microdata("isAccessibleForFree"))
    return any(answer is False or (isinstance(answer, str) and answer.lower().endswith("false")) for answer in answers)
