"""Reads the files that tell a crawler where to go: robots.txt, sitemaps and feeds. It fetches nothing."""

from article_crawl.extraction.discovery.formats import read_listing, sniff
from article_crawl.extraction.discovery.listing import Entry, Listing, ListingRefused
from article_crawl.extraction.discovery.robots import Robots

__all__ = ["Entry", "Listing", "ListingRefused", "Robots", "read_listing", "sniff"]
