"""Fields that a page simply declares."""

import re

from article_crawl.extraction.document import Document

_TAG_SEPARATOR = re.compile(r"[,;，、]")
_MAX_TAGS = 100


def section(document: Document) -> str | None:
    declared = document.meta.first("article:section", "parsely-section", "cg", "section")
    return declared or next(iter(document.article_strings("articleSection")), None)


def tags(document: Document) -> tuple[str, ...]:
    meta = document.meta
    values = (
        meta.all("article:tag")
        or document.article_strings("keywords")
        or meta.all("news_keywords")
        or meta.all("keywords")
    )
    if len(values) == 1:  # separate values are whole tags, commas and all: "Portland, Oregon"
        values = [tag.strip() for tag in _TAG_SEPARATOR.split(values[0])]
    return tuple(dict.fromkeys(filter(None, values)))[:_MAX_TAGS]


def description(document: Document) -> str | None:
    declared = document.meta.first("og:description", "description", "twitter:description")
    return declared or next(iter(document.article_strings("description")), None)


def image(document: Document) -> str | None:
    declared = document.meta.first("og:image", "og:image:url", "twitter:image", "twitter:image:src")
    return document.resolve(declared or next(iter(document.article_strings("image", inner="url")), None))


def paywalled(document: Document) -> bool:
    if (document.meta.first("article:content_tier") or "").lower() in ("locked", "metered"):
        return True
    jsonld, article = document.jsonld, document.article_entity
    parts = [article, *(part for part in jsonld.values(article, "hasPart") if isinstance(part, dict))]
    answers = (answer for part in parts for answer in jsonld.values(part, "isAccessibleForFree"))
    return any(answer is False or (isinstance(answer, str) and answer.lower().endswith("false")) for answer in answers)
