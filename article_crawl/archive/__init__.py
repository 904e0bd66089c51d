"""Keeps every response in standard gzip WARC 1.1 files."""

from article_crawl.archive.files import Location, is_here, read_capture, repair
from article_crawl.archive.warc import Capture, Revisit
from article_crawl.archive.writer import WarcWriter

__all__ = ["Capture", "Location", "Revisit", "WarcWriter", "is_here", "read_capture", "repair"]
