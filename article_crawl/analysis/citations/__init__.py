"""Finds the articles that cite given sources.

Worker processes import the matching code, so only `expansion` may know Scrapy.
"""
