"""Named points for and against a page being an article. No single declaration decides, as templates repeat them."""

from urllib.parse import unquote, urlsplit

from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.page_kind import wording
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.results import FoundDate
from article_crawl.extraction.text.prose import is_prose
from article_crawl.extraction.tree.outline import CONTENT, Block

_LISTING_TYPES = frozenset({"collectionpage", "searchresultspage", "profilepage"})
_BRIEF = 300  # sizes of text
_STORY = 1200
_MAX_ADDRESS = 500


def weigh(page: ParsedPage, title: str | None, published: FoundDate | None) -> dict[str, float]:
    teasers = page.teasers
    if page.article_entity and _is_in_article_tag(page.headline):
        teasers = page.layout.teasers or teasers  # without a story that merely follows a linked heading
    prose = page.layout.prose
    own = sum(
        block.size for block in page.main_text.blocks if block not in teasers and (block in prose or is_prose(block))
    )
    borrowed = sum([block.size for block in teasers if block.element.role is CONTENT])
    linked = [block for block in page.outline.blocks if block.is_link and block.element.role is CONTENT]
    links = sum([block.size for block in linked if block not in teasers])
    lead = _lead(page)
    has_dateline = _has_dateline(page, lead)
    headline = page.headline
    address = urlsplit(page.normal_url or "")
    is_listing_address = bool(wording.LISTING_PATH.search(address.path))
    template = _template(page)
    is_dated = is_declared(published) or (published is not None and published.confidence >= 0.5)
    signals = {
        "no prose of its own": (not own, -4),
        "dated post's template": (template == "post" and published is not None and borrowed <= own, 4),
        "attachment's template": (template == "attachment", -10),
        "static page's template": (template == "page" and not has_dateline and not is_dated, -5),
        "little prose": (0 < own < _BRIEF, -1),
        "some prose": (own >= _BRIEF, 1),
        "much prose": (own >= _STORY, 2),
        "no headline": (headline is None, -0.5),
        "declared date": (is_declared(published), 2),
        "dateline": (has_dateline, 2.5),
        "dated address": (published is not None and published.method == "url", 1),
        "declared article": (len(page.jsonld.articles) in (1, 2), 1.5),
        "live blog": ("liveblogposting" in page.jsonld.types, 5),
        "og:type": ((page.meta.first("og:type") or "").lower() == "article", 0.5),
        "headline in <article>": (_is_in_article_tag(headline), 1.5),
        "mostly teasers": (borrowed > own, -1 if has_dateline else -2),
        "mostly links": (links > 2 * own and not has_dateline, -1),
        "declared listing": (not _LISTING_TYPES.isdisjoint(page.jsonld.types) and not page.article_entity, -3),
        "front page address": (not address.query and bool(wording.FRONT_PATH.fullmatch(address.path)), -5),
        "listing address": (is_listing_address, -2.5),
        "teasers at a listing address": (is_listing_address and borrowed > own / 4, -2),
        "search or calendar address": (bool(wording.TOOL_PATH.search(address.path)), -3),
        "listing query": (bool(wording.LISTING_QUERY.search(address.query)), -2),
        "service page address": (bool(wording.SERVICE_PATH.search(address.path)), -5),
        "listing title": (bool(wording.LISTING_TITLE.search(title or "")), -3),
        "error message": (own < _BRIEF and not has_dateline and _is_error(*(block.text for block in lead)), -3),
        "error title": (own < _STORY and _is_error(title, page.title_tag), -5),
    }
    return {name: points for name, (applies, points) in signals.items() if applies}


def is_declared(published: FoundDate | None) -> bool:
    return published is not None and published.method in ("json-ld", "meta", "listing")


def names_only_a_period(normal_url: str | None) -> bool:
    """Whether the address names a day or month, such as /2024/05/ or ?date=2024-05-14, and no story."""
    address = urlsplit(normal_url or "")
    path, query = address.path[-_MAX_ADDRESS:], unquote(address.query[:_MAX_ADDRESS])
    if wording.STORY_QUERY.search(query):
        return False
    return bool(
        wording.PERIOD_PATH.search(path) or (wording.PERIOD_QUERY.search(query) and not wording.SLUG.search(path))
    )


def _template(page: ParsedPage) -> str | None:
    """WordPress names the kind of page in the classes of <body>, under nearly every theme."""
    classes = (page.outline.elements[0].attributes.get("class") or "").split() if page.outline.elements else []
    if "single-attachment" in classes:
        return "attachment"
    if "single-post" in classes:
        return "post"
    return "page" if "page" in classes and any(name.startswith("page-id-") for name in classes) else None


def _lead(page: ParsedPage) -> list[Block]:
    """The blocks from just above the headline to the first teaser."""
    head = page.credit_ranges[0]
    top = page.headline.index if page.headline else head.start
    lead = []
    for block in page.outline.blocks[max(top - 2, 0) : head.stop]:
        if block not in page.teasers:
            lead.append(block)
        elif block.index >= top:
            break
    return lead


def _has_dateline(page: ParsedPage, lead: list[Block]) -> bool:
    reader = DateReader(page.language, None)
    return any(
        block.element.tag == "time" or any(reader.search(block.text))
        for block in lead
        if block is not page.headline
        and block.size < 120
        and not block.element.heading
        and not is_prose(block)
        and block.element.is_about_article
    )


def _is_in_article_tag(headline: Block | None) -> bool:
    element = headline.element if headline else None
    while element and element.tag != "article":
        element = element.parent
    return element is not None


def _is_error(*lines: str | None) -> bool:
    return any(wording.ERROR_TITLE.search(line[:200]) for line in lines if line)
