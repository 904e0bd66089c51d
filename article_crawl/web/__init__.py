"""The web page of `article-crawl serve`: routes, templates and access control.

It reads the collection through `analysis` and the store, and fetches and saves pages only through the checker.
"""
