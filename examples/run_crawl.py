"""Crawls a site from a script, and reads the collection: python examples/run_crawl.py URL"""

import sys

from long_reads import EnglishEdition, LongReads

import article_crawl

result = article_crawl.crawl(sys.argv[1], spider=EnglishEdition, settings={"ITEM_PIPELINES": {LongReads: 300}})
print(f"{result.new_articles} new articles")

with article_crawl.open_collection() as collection:
    for record in collection.search("council", sort="newest", limit=3):
        print(record["published"], record["title"])
