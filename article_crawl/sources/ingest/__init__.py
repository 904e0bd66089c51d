"""Adds material to the collection without crawling."""
