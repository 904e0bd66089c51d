"""The rival of whole_crawl.py: a news spider as Scrapy's and trafilatura's manuals would have it."""

import trafilatura
from scrapy import Spider
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor


class PlainSpider(Spider):
    name = "plain"

    def __init__(self, urls, **arguments):
        super().__init__(start_urls=urls.split(), **arguments)
        self.links = LinkExtractor(allow=[f"^{url}" for url in self.start_urls])

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        found = trafilatura.bare_extraction(response.text, url=response.url, with_metadata=True, include_comments=False)
        fields = {name: getattr(found, name, None) for name in ("title", "author", "date", "text")}
        yield {"url": response.url, **fields}
        yield from response.follow_all(self.links.extract_links(response))
