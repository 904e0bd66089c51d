"""Collects a site from the Wayback Machine or Common Crawl. The site itself is never asked.

An `Archive` lists and fetches captures over a paced `Line`. The `Collector` keeps its work list in the database.
"""
