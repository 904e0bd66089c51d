"""Tells articles from front pages, listings, calendars, search results, tools and error pages."""

import re
from urllib.parse import unquote, urlsplit

from article_crawl.core.tool_urls import Use, tool_of
from article_crawl.core.urls import split_url
from article_crawl.extraction.dates.parsing import DateReader
from article_crawl.extraction.metadata.authors import find_authors
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.results import FoundDate
from article_crawl.extraction.text.layout import is_prose
from article_crawl.extraction.tree.outline import CONTENT, Block

_LISTING_TYPES = frozenset({"collectionpage", "searchresultspage", "profilepage"})
# MediaWiki's namespaces for special pages, talk, users, the project, files, messages, templates, categories and modules
_WIKI_WORKINGS = frozenset({"ns-special", "ns-talk", "ns-2", "ns-4", "ns-6", "ns-8", "ns-10", "ns-14", "ns-828"})
_BRIEF = 300  # sizes of text
_STORY = 1200
_MAX_ADDRESS = 500

_FRONT_PATH = re.compile(r"/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?", re.I)
_LISTING_PATH = re.compile(
    r"/(?:tags?|topics?|category|categories|sections?|authors?|staff|people|profile|label|kategorie|schlagwort|thema"
    r"|themen|autor|auteur|rubrique|categoria|etiqueta)(?:/[^/]+)?/?$"
    r"|/(?:page|seite|pagina)[/-]\d+/?$|/archives?/?$|/(?:19|20)\d\d(?:/\d\d?){0,2}/?$",
    re.I,
)
_YEAR = r"(?:1[89]|20)\d\d"
_MONTH = r"(?:0?[1-9]|1[0-2]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_PERIOD = rf"{_YEAR}[/_.-]{_MONTH}(?:[/_.-]{_DAY})?|(?:{_DAY}[/_.-])?{_MONTH}[/_.-](?:{_DAY}[/_.-])?{_YEAR}"
# Digits with nothing between them (20240514) may as well be a story's number, unless the key says otherwise.
_PERIOD_PATH = re.compile(rf"/(?:{_PERIOD})(?:/?|/index\.\w+|\.[a-z]+)$", re.I)
_PERIOD_KEY = r"(?:[\w-]*(?:date|datum|fecha)|day|month|year|jahr|monat|ym|[dmy])"
_PERIOD_QUERY = re.compile(rf"(?:^|&)(?:{_PERIOD_KEY}={_YEAR}(?:\d\d){{0,2}}|[\w-]+=(?:{_PERIOD}))(?:&|$)", re.I)
_STORY_QUERY = re.compile(r"(?:^|&)(?:p|\w*id|article|story|slug)=", re.I)
_SLUG = re.compile(r"[^\W\d]-[^\W\d_]+-[^\W\d]|\d{5}")
_TOOL_PATH = re.compile(
    r"/(?:search|suche|recherche|buscar|busca|calendar|kalender|calendrier|calendario)(?:\.\w+)?(?:/[^/]*|[/\d-]*)$",
    re.I,
)
_SERVICE_PATH = re.compile(
    r"/(?:about|contact|privacy|terms|cookies?|imprint|impressum|kontakt|datenschutz|login|sign-?in|register|subscribe"
    r"|advertise|newsletters?)(?:-(?:us|policy|of-use|of-service))?(?:\.\w+|/)?$",
    re.I,
)
_LISTING_QUERY = re.compile(r"(?:^|&)(?:q|s|query|search|cat|tag|author|paged|month|day)=", re.I)

_LISTING_TITLE = re.compile(
    r"^(?:tag|category|author|archives?|topic|kategorie|schlagwort|catégorie|categoría) ?:|\barchives?(?:$|:| [-–|])"
    r"|^(?:posts|articles|stories) (?:by|tagged|in)\b|^(?:events (?:for|on|in)|calendar\b)"
    r"|^(?:search(?: results|$|:)|results for|you searched|suchergebnis|résultats de recherche|resultados de b)"
    r"|^(?:搜索结果|検索結果|результаты поиска)",
    re.I,
)
_ERROR_TITLE = re.compile(
    r"^\W*(?:(?:http|error|fehler|erreur|ошибка) )?(?:40[0134]|410|50[0234])(?:\W*$| ?[-–:|]| (?:error|not|forb|page))"
    r"|^\W*(?:error|oops|not found|forbidden|access denied|gone|just a moment|service unavailable)\W*$"
    r"|^\W*(?:internal server error|nothing (?:was )?found|something went wrong|no results)"
    r"|\b(?:page|article|story|content|file)\b.{0,30}"
    r"(?:not found|(?:not|n.t) (?:be found|exist)|no longer (?:avail|exis))"
    r"|(?:not|n.t) (?:seem to )?find (?:that|the|this) page"
    r"|seite.{0,20} nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina non trovata"
    r"|pagina niet gevonden|страница не найдена"
    r"|nie znaleziono strony|sayfa bulunamadı|الصفحة غير موجودة"
    r"|页面不存在|页面未找到|找不到页面"
    r"|ページが見つかりません|페이지를 찾을 수 없",
    re.I,
)


def is_article(page: ParsedPage, title: str | None, published: FoundDate | None, *, is_walled: bool = False) -> bool:
    """With `is_walled`, a lack of text does not count against the page."""
    # A calendar's page may have a blurb and a date on show, but a story at such an address is signed or declared.
    if _names_only_a_period(page.normal_url) and not (_is_declared(published) or find_authors(page)):
        return False
    if _is_tool(page):
        return False
    return (is_walled or bool(page.main_text)) and _weigh(page, title, published, is_walled) > 0


def _weigh(page: ParsedPage, title: str | None, published: FoundDate | None, is_walled: bool) -> float:
    """Points for and against the page being an article. No declaration decides alone, as templates repeat them."""
    headline, teasers = page.headline, page.teasers
    is_in_article_tag = headline is not None and any(box.tag == "article" for box in headline.element.lineage())
    if page.article_entity and is_in_article_tag:
        teasers = page.layout.teasers or teasers  # without a story that merely follows a linked heading
    prose = page.layout.prose
    own = sum(block.size for block in page.main_text if block not in teasers and (block in prose or is_prose(block)))
    if is_walled:
        own = max(own, _BRIEF)
    borrowed = sum([block.size for block in teasers if block.element.role is CONTENT])
    linked = [block for block in page.outline.blocks if block.is_link and block.element.role is CONTENT]
    links = sum([block.size for block in linked if block not in teasers])
    lead = _lead(page)
    has_dateline = _has_dateline(page, lead)
    address = urlsplit(page.normal_url or "")
    is_listing_address = bool(_LISTING_PATH.search(address.path))
    template = _template(page)
    is_dated = _is_declared(published) or (published is not None and published.confidence >= 0.5)
    signals = {
        "no prose of its own": (not own, -4),
        "dated post's template": (template == "post" and published is not None and borrowed <= own, 4),
        "wiki entry's template": (template == "entry" and bool(own), 4),
        "attachment's template": (template == "attachment", -10),
        "static page's template": (template == "page" and not has_dateline and not is_dated, -5),
        "little prose": (0 < own < _BRIEF, -1),
        "some prose": (own >= _BRIEF, 1),
        "much prose": (own >= _STORY, 2),
        "no headline": (headline is None, -0.5),
        "declared date": (_is_declared(published), 2),
        "dateline": (has_dateline, 2.5),
        "dated address": (published is not None and published.method == "url", 1),
        "declared article": (len(page.jsonld.articles) in (1, 2), 1.5),
        "live blog": ("liveblogposting" in page.jsonld.types, 5),
        "og:type": ((page.meta.first("og:type") or "").lower() == "article", 0.5),
        "headline in <article>": (is_in_article_tag, 1.5),
        "mostly teasers": (borrowed > own, -1 if has_dateline else -2),
        "mostly links": (links > 2 * own and not has_dateline, -1),
        "declared listing": (not _LISTING_TYPES.isdisjoint(page.jsonld.types) and not page.article_entity, -3),
        "front page address": (not address.query and bool(_FRONT_PATH.fullmatch(address.path)), -5),
        "listing address": (is_listing_address, -2.5),
        "teasers at a listing address": (is_listing_address and borrowed > own / 4, -2),
        "search or calendar address": (bool(_TOOL_PATH.search(address.path)), -3),
        "listing query": (bool(_LISTING_QUERY.search(address.query)), -2),
        "service page address": (bool(_SERVICE_PATH.search(address.path)), -5),
        "listing title": (bool(_LISTING_TITLE.search(title or "")), -3),
        "error message": (own < _BRIEF and not has_dateline and _is_error(*(block.text for block in lead)), -3),
        "error title": (own < _STORY and _is_error(title, page.title_tag), -5),
    }
    return sum(points for applies, points in signals.values() if applies)


def _is_declared(published: FoundDate | None) -> bool:
    return published is not None and published.method in ("json-ld", "meta", "listing")


def _names_only_a_period(normal_url: str | None) -> bool:
    """Whether the address names a day or month, such as /2024/05/ or ?date=2024-05-14, and no story."""
    address = urlsplit(normal_url or "")
    path, query = address.path[-_MAX_ADDRESS:], unquote(address.query[:_MAX_ADDRESS])
    if _STORY_QUERY.search(query):
        return False
    return bool(_PERIOD_PATH.search(path) or (_PERIOD_QUERY.search(query) and not _SLUG.search(path)))


def _is_tool(page: ParsedPage) -> bool:
    """Whether it is a form, a log or an old revision. These have prose and dates enough to pass for stories."""
    if (template := _template(page)) == "tool":
        return True
    tool = tool_of(split_url(page.normal_url)[2]) if page.normal_url else None
    if tool is None or tool.use is Use.VIEW:  # a print view is found to be a copy, if its article is there too
        return False
    # Neither sign is enough alone: whole sites are marked noindex, and ?action=history may be a section.
    is_unlisted = any("noindex" in rules.lower() for rules in page.meta.all("robots"))
    is_revision = template == "entry" and page.canonical_url not in (None, page.normal_url)
    return is_unlisted or is_revision


def _template(page: ParsedPage) -> str | None:
    """WordPress and MediaWiki name the kind of page in the classes of <body>, under nearly every theme."""
    classes = (page.outline.elements[0].attributes.get("class") or "").split() if page.outline.elements else []
    if "mediawiki" in classes:
        is_action = any(name.startswith("action-") and name != "action-view" for name in classes)
        if is_action or not _WIKI_WORKINGS.isdisjoint(classes):
            return "tool"
        return "entry" if "ns-0" in classes else None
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


def _is_error(*lines: str | None) -> bool:
    return any(_ERROR_TITLE.search(line[:200]) for line in lines if line)
