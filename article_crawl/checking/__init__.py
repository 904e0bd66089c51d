"""Downloads typed URLs and reads their dates, outside any crawl."""

from article_crawl.checking.checker import Checker
from article_crawl.checking.rows import Row, Totals

__all__ = ["Checker", "Row", "Totals"]
