"""Fields that a page simply declares."""

import re
from collections.abc import Iterable, Iterator

from article_crawl.extraction.link_list import relations
from article_crawl.extraction.metadata.catalogue import facets, sections
from article_crawl.extraction.metadata.languages import guess_language
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import plain
from article_crawl.extraction.tree.jsonld import types
from article_crawl.extraction.tree.outline import Element

_TAG_SEPARATOR = re.compile(r"[,;，、،]")
_PLACEHOLDERS = frozenset({"", "null", "none", "undefined"})
_CATEGORY_ADDRESS = re.compile(r"/category/|[?&]cat=")
_FOOT_REACH = 6  # blocks: the date and byline may come first, a word to each
_MAX_TAGS = 100
_MAX_TAG_LENGTH = 200


def section(page: ParsedPage) -> str | None:
    return sections(page)[0] or next(_linked_terms(page, "category"), None) or None


def tags(page: ParsedPage) -> tuple[str, ...]:
    """The keywords from the best source that has any, then the catalogue's facets."""
    terms = [term for facet in facets(page).values() for term in facet]
    found: dict[str, str] = {}
    for tag in *_keywords(page, terms), *terms:
        if tag.casefold() not in _PLACEHOLDERS and len(tag) <= _MAX_TAG_LENGTH:
            found.setdefault(tag.casefold(), tag)
    return tuple(found.values())[:_MAX_TAGS]


def _keywords(page: ParsedPage, facet_terms: list[str]) -> Iterable[str]:
    meta = page.meta
    values = (
        meta.all("article:tag")
        or page.article_strings("keywords")
        or meta.all("news_keywords")
        or meta.all("parsely-tags")
        or meta.all("keywords")
    )
    if len(values) != 1:  # separate values are whole tags, commas and all: "Portland, Oregon"
        return values or _linked_terms(page, "tag")
    if values[0] in facet_terms:
        return values
    return [tag.strip() for tag in _TAG_SEPARATOR.split(values[0])]


def _linked_terms(page: ParsedPage, kind: str) -> Iterator[str]:
    """The categories or the tags that the article links to, around its text."""
    head, foot = page.credit_ranges
    for element in page.outline.starting_in(head.start, max(head.stop, foot.stop + _FOOT_REACH)):
        if (
            element.tag == "a"
            and "rel" in element.attributes
            and _kind_of_term(element) == kind
            and element.is_about_article
            and (element.start < foot.stop or page.outline.blocks[element.start] not in page.teasers)
        ):
            yield plain(element.node.text())


def _kind_of_term(link: Element) -> str | None:
    """Categories are often marked `rel=tag` too, and then told apart by their address or the list that they are in."""
    marks = relations(link.attributes)
    if "category" in marks:
        return "category"
    if "tag" not in marks:
        return None
    is_in_categories = link.parent is not None and "taxonomy-category" in link.parent.names
    return "category" if is_in_categories or _CATEGORY_ADDRESS.search(link.attributes.get("href") or "") else "tag"


def description(page: ParsedPage) -> str | None:
    declared = page.meta.first("og:description", "description", "twitter:description", "dc.description", "lp")
    return declared or next(iter(page.article_strings("description")), None)


def language(page: ParsedPage) -> str | None:
    """The declared language, or else a guess from the main text."""
    if page.language:
        return page.language
    return guess_language(" ".join(block.text for block in page.main_text.blocks[:30]))


def image(page: ParsedPage) -> str | None:
    keys = "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"
    declared = (
        *filter(None, map(page.meta.first, keys)),
        *page.article_strings("image", inner="url")[:3],
        *page.article_strings("thumbnailUrl")[:1],
    )
    return next(filter(None, map(page.resolve, declared)), None)


def paywalled(page: ParsedPage) -> bool:
    meta, jsonld = page.meta, page.jsonld
    if (meta.first("article:content_tier") or "").lower() in ("locked", "metered"):
        return True
    entities = [page.article_entity, *(entity for entity in jsonld.entities if "webpage" in types(entity))][:4]
    parts = [part for entity in entities for part in jsonld.values(entity, "hasPart") if isinstance(part, dict)]
    answers = [answer for part in (*entities, *parts) for answer in jsonld.values(part, "isAccessibleForFree")]
    answers.append(meta.microdata("isAccessibleForFree"))
    return any(answer is False or (isinstance(answer, str) and answer.lower().endswith("false")) for answer in answers)
