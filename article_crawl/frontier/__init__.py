"""Decides what is fetched when: the Scrapy scheduler, and the Frontera backend behind it."""
