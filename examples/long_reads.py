"""An item pipeline and a spider of your own. Run it with: python examples/run_crawl.py URL"""

from pathlib import Path

from scrapy.exceptions import DropItem

from article_crawl import SiteSpider


class LongReads:
    """Gets each new or edited article after it is stored. What it drops is missing from -O, not from the collection."""

    def process_item(self, item):
        if item["word_count"] < 150:
            raise DropItem("Too short", log_level="DEBUG")
        with Path("long-reads.txt").open("a", encoding="utf-8") as file:
            print(item["url"], file=file)
        return item


class EnglishEdition(SiteSpider):
    """Its attributes are the defaults of its arguments."""

    name = "english_edition"
    exclude = r"/(sport|video)/"

    def request_for(self, lease):
        request = super().request_for(lease)
        request.headers["Accept-Language"] = "en-GB"
        return request
