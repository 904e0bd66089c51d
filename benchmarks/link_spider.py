"""The rival of requests_per_article.py: it follows every link within the site, and obeys robots.txt."""

import re

from scrapy import Spider
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor


class LinkSpider(Spider):
    name = "links"
    custom_settings = {"ROBOTSTXT_OBEY": True, "DEPTH_PRIORITY": 1}  # noqa: RUF012

    def __init__(self, url, **arguments):
        super().__init__(start_urls=[url], **arguments)
        self.links = LinkExtractor(allow=f"^{re.escape(url)}")

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            yield {"url": response.url}
            yield from response.follow_all(self.links.extract_links(response))
