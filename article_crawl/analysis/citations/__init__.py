"""Finds the articles that cite given sources. It reads the store, and writes to it only where short links lead.

Worker processes import the matching code, so only `expansion` may import Scrapy.
"""
