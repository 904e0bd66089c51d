"""From a page's bytes to its facts, with one decode and one parse. Nothing here reads the network or the clock.

`document.Document` holds what the fields share. `dates`, `metadata`, `links` and `page_kind` each read it and
never change it.
"""

from article_crawl.core.records import Link
from article_crawl.extraction.overrides import Selectors
from article_crawl.extraction.reader import extract_article, extract_dates
from article_crawl.extraction.results import Article, Dates, FoundDate

__all__ = ["Article", "Dates", "FoundDate", "Link", "Selectors", "extract_article", "extract_dates"]
