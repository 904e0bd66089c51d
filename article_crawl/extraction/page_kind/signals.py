"""Named points for and against a page being an article. No single declaration decides, as templates repeat them."""

from itertools import accumulate
from urllib.parse import urlsplit

from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.document import Document
from article_crawl.extraction.page_kind import wording
from article_crawl.extraction.page_kind.teasers import find_teasers
from article_crawl.extraction.results import FoundDate
from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import Block
from article_crawl.extraction.tree.roles import Role
from article_crawl.urls import normalize

_LISTING_TYPES = frozenset({"collectionpage", "searchresultspage", "profilepage"})
_BRIEF = 300  # sizes of text
_STORY = 1200


def weigh(document: Document, title: str | None, published: FoundDate | None) -> dict[str, float]:
    teasers = find_teasers(document)
    in_teaser = _coverage(teasers, len(document.outline.blocks))
    own = sum(block.size for block in document.main_text.blocks if is_prose(block) and not in_teaser[block.index])
    content = [block for block in document.outline.blocks if document.roles[block.element] is Role.CONTENT]
    borrowed = sum(block.size for block in content if in_teaser[block.index])
    links = sum(block.size for block in content if block.is_link and not in_teaser[block.index])
    lead = _lead(document, in_teaser)
    own = max(
        own, sum(block.size for block in lead if is_prose(block) and document.roles[block.element] is Role.CONTENT)
    )
    headline = document.headline
    address = urlsplit(normalize(document.url) or "")
    is_declared_date = published is not None and published.method in ("json-ld", "meta", "listing")
    signals = {
        "no prose of its own": (not own, -4),
        "little prose": (0 < own < _BRIEF, -1),
        "some prose": (own >= _BRIEF, 1),
        "much prose": (own >= _STORY, 2),
        "no headline": (headline is None, -1),
        "declared date": (is_declared_date, 2),
        "dateline": (_has_dateline(document, lead), 2.5),
        "declared article": (len(document.jsonld.articles) in (1, 2), 1.5),
        "live blog": ("liveblogposting" in document.jsonld.types, 5),
        "og:type": ((document.meta.first("og:type") or "").lower() == "article", 0.5),
        "headline in <article>": (_is_in_article_tag(headline), 1.5),
        "mostly teasers": (borrowed > own, -2),
        "mostly links": (links > 2 * own, -1),
        "declared listing": (not _LISTING_TYPES.isdisjoint(document.jsonld.types) and not document.article_entity, -3),
        "front page address": (not address.query and bool(wording.FRONT_PATH.fullmatch(address.path)), -5),
        "listing address": (bool(wording.LISTING_PATH.search(address.path)), -2.5),
        "search or calendar address": (bool(wording.TOOL_PATH.search(address.path)), -3),
        "listing query": (bool(wording.LISTING_QUERY.search(address.query)), -2),
        "service page address": (bool(wording.SERVICE_PATH.search(address.path)), -5),
        "listing title": (bool(wording.LISTING_TITLE.search(title or "")), -3),
        "error title": (own < _STORY and _is_error(title, document.title_tag), -5),
    }
    return {name: points for name, (applies, points) in signals.items() if applies}


def _coverage(ranges: list[range], length: int) -> list[int]:
    changes = [0] * (length + 1)
    for covered in ranges:
        changes[covered.start] += 1
        changes[covered.stop] -= 1
    return list(accumulate(changes))


def _lead(document: Document, in_teaser: list[int]) -> list[Block]:
    """The blocks from just above the headline to the first teaser."""
    head = document.credit_ranges[0]
    top = document.headline.index if document.headline else head.start
    lead = []
    for block in document.outline.blocks[max(top - 2, 0) : head.stop]:
        if not in_teaser[block.index]:
            lead.append(block)
        elif block.index >= top:
            break
    return lead


def _has_dateline(document: Document, lead: list[Block]) -> bool:
    reader = DateReader(document.language, None)
    return any(
        block.element.tag == "time" or any(reader.search(block.text))
        for block in lead
        if block is not document.headline
        and block.size < 120
        and not block.element.heading
        and not is_prose(block)
        and document.is_about_article(block.element)
    )


def _is_in_article_tag(headline: Block | None) -> bool:
    element = headline.element if headline else None
    while element and element.tag != "article":
        element = element.parent
    return element is not None


def _is_error(*titles: str | None) -> bool:
    return any(wording.ERROR_TITLE.search(title[:200]) for title in titles if title)
