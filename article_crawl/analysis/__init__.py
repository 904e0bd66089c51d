"""Ways out of the collection: search, exports, citations, coverage, history, rank, and the reports on a crawl.

It reads the store while crawls go on. It writes only what it has worked out: resolved short links and revisit weights.
"""
