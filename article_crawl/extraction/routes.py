"""Tells the routes after `#` that lead to other pages from those of a gallery or of tabs, which change one page."""

from urllib.parse import unquote

from article_crawl.core.records import ARTICLE_HINTS, Link
from article_crawl.core.url_shapes import hints_for
from article_crawl.core.urls import route_as_path, split_url, without_route
from article_crawl.extraction.link_list import FoundLinks
from article_crawl.extraction.parsed_page import ParsedPage


def sort_routes(page: ParsedPage, links: FoundLinks, *, is_article: bool) -> tuple[FoundLinks, tuple[Link, ...]]:
    """The links to follow, and the routes that are worth it only if scripts have built the whole page."""
    routes = {url: text for url, text in links.texts.items() if "#" in url}
    if not routes:
        return links, ()
    document = without_route(page.url)
    own = [url for url in routes if without_route(url) == document]
    doubtful: list[str] = []
    if page.url != document:
        unwanted = [url for url in own if is_article and url.startswith((f"{page.url}/", f"{page.url}?"))]
    elif is_article:
        unwanted = own
    else:
        unwanted = doubtful = [] if any(_names_a_story(url, routes[url]) for url in own) else own
    dropped, texts = set(unwanted), dict[str, str]()
    for url, text in links.texts.items():
        if url not in dropped:
            is_view = url in routes and without_route(url) != document and _is_view(url, text, links)
            target = without_route(url) if is_view else url
            texts[target] = max(texts.get(target, ""), text, key=len)
    return FoundLinks(texts, links.next_pages), tuple(Link(url, routes[url]) for url in doubtful)


def _is_view(url: str, text: str, links: FoundLinks) -> bool:
    """Whether a route in another document only opens a part of that, as `#!comments` does."""
    document, _, route = url.partition("#")
    path, _, query = route.strip("!/").partition("?")
    # Links to sign in or to pay tell the page that they are on, and so differ on each.
    if "&" in query or "/" in unquote(query) or (path.isalpha() and not query):
        return True
    return document in links.texts and not _names_a_story(url, text)


def _names_a_story(url: str, text: str) -> bool:
    return hints_for(split_url(route_as_path(url))[2], text, False, "/") in ARTICLE_HINTS
