"""How the publisher files an article, in the vocabulary that the New York Times made common."""

from typing import Any

from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.strings import plain
from article_crawl.extraction.tree.jsonld import types

_FACET_KEYS = {
    "subjects": ("des", "dc.subject", "dcterms.subject"),
    "people": ("per",),
    "organizations": ("org",),
    "places": ("geo", "dcterms.spatial"),
}
_FACET_OF_TYPE = {
    "person": "people",
    **dict.fromkeys(("organization", "corporation", "governmentorganization", "ngo", "sportsteam"), "organizations"),
    **dict.fromkeys(("place", "city", "state", "country", "administrativearea"), "places"),
}
_ID_KEYS = ("articleid", "article:id", "article_id", "article.id", "parsely-post-id", "cxenseparse:articleid")
_MAX_TERMS = 100


def catalogue(page: ParsedPage) -> dict[str, Any]:
    """Fields of `Article`."""
    meta = page.meta
    return {
        "print_title": meta.first("hdl_p"),
        "subsection": sections(page)[1],
        "article_id": meta.first(*_ID_KEYS) or _identifier(page),
        "page_type": meta.first("pt", "og:type"),
        "page_subtype": meta.first("pst", "tom", "genre") or next(iter(page.article_strings("genre")), None),
        **facets(page),
    }


def sections(page: ParsedPage) -> tuple[str | None, str | None]:
    """The section and the subsection."""
    meta = page.meta
    label = meta.first("article:section")
    if group := meta.first("cg"):  # beside CG, article:section names the lowest level
        return group, meta.first("scg")
    if (top := meta.first("article:top-level-section")) and label and top.casefold() != label.casefold():
        return top, label
    label = (
        label or meta.first("parsely-section", "section") or next(iter(page.article_strings("articleSection")), None)
    )
    return label or top, meta.first("scg", "article:subsection", "subsection")


def facets(page: ParsedPage) -> dict[str, tuple[str, ...]]:
    """Subjects, people, organizations and places. Commas belong to a term ("Ruiz, Ana"); semicolons part terms."""
    found = {
        facet: [term.strip() for key in keys for value in page.meta.all(key) for term in value.split(";")]
        for facet, keys in _FACET_KEYS.items()
    }
    jsonld = page.jsonld
    for key, default in ("about", "subjects"), ("mentions", "subjects"), ("contentLocation", "places"):
        for value in jsonld.values(page.article_entity, key)[:_MAX_TERMS]:
            entity = value if isinstance(value, dict) else {"name": value}
            facet = next(filter(None, map(_FACET_OF_TYPE.get, types(entity))), default)
            found[facet] += [name for name in jsonld.strings(entity, "name") if "://" not in name]
    return {facet: tuple(dict.fromkeys(filter(None, terms)))[:_MAX_TERMS] for facet, terms in found.items()}


def _identifier(page: ParsedPage) -> str | None:
    for value in page.jsonld.values(page.article_entity, "identifier"):
        identifier = value.get("value") if isinstance(value, dict) else value
        if type(identifier) in (str, int) and (text := plain(str(identifier))):
            return text
    return None
