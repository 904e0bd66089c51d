"""Keeps every response in standard gzip WARC 1.1 files."""

from article_crawl.store.warc.files import Location, is_here, read_capture, repair
from article_crawl.store.warc.records import Capture, Revisit
from article_crawl.store.warc.writer import WarcWriter

__all__ = ["Capture", "Location", "Revisit", "WarcWriter", "is_here", "read_capture", "repair"]
