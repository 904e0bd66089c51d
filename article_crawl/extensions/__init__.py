"""Scrapy extensions that tell people and other systems how a crawl is going. They only read."""
