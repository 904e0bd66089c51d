"""Tells articles from front pages, listings, calendars, search results and error pages."""

from article_crawl.extraction.document import Document
from article_crawl.extraction.page_kind.signals import weigh
from article_crawl.extraction.results import FoundDate


def is_article(document: Document, title: str | None, published: FoundDate | None) -> bool:
    return bool(document.main_text.blocks) and sum(weigh(document, title, published).values()) > 0
