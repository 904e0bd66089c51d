"""Tells articles from front pages, listings, calendars, search results and error pages."""

from article_crawl.extraction.metadata.authors import find_authors
from article_crawl.extraction.page_kind.signals import is_declared, names_only_a_period, weigh
from article_crawl.extraction.parsed_page import ParsedPage
from article_crawl.extraction.results import FoundDate


def is_article(page: ParsedPage, title: str | None, published: FoundDate | None) -> bool:
    # A calendar's page may have a blurb and a date on show, but a story at such an address is signed or declared.
    if names_only_a_period(page.normal_url) and not (is_declared(published) or find_authors(page)):
        return False
    return bool(page.main_text.blocks) and sum(weigh(page, title, published).values()) > 0
