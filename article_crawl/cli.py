"""`article-crawl` is `scrapy` with this project's settings, from any folder."""

import os
import sys


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "article_crawl.settings"
    from scrapy.cmdline import execute

    execute(["article-crawl", *sys.argv[1:]])
