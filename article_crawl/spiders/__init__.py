"""Spiders read their arguments, open the frontier, and make one request for each lease.

They parse nothing and queue nothing themselves: each answer goes to the pipelines as a `Fetched` item.
"""
