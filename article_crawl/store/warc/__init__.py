"""Keeps every response in standard gzip WARC 1.1 files, and reads it back by its Location.

A write returns once its bytes are synced, and `repair` mends what a killed writer left. This package touches only the
archive's folder, never the database, and imports only `core`.
"""

from article_crawl.store.warc.files import Location, is_here, read_capture, repair
from article_crawl.store.warc.records import RENDERED_AS, Capture, Revisit
from article_crawl.store.warc.writer import WarcWriter

__all__ = ["RENDERED_AS", "Capture", "Location", "Revisit", "WarcWriter", "is_here", "read_capture", "repair"]
