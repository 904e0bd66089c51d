"""The Python API. Import its names from `article_crawl`."""
