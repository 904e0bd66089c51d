"""Scrapy extensions that tell other systems how a crawl is going."""
