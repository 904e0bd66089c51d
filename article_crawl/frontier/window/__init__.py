"""Keeps a crawl to its window of time. `guard` is the way in, and policy/window has the pure rules.

Nothing is skipped on a word that fetched articles have not borne out, and a skip is taken back when its ground fails.
Call all within a transaction.
"""
