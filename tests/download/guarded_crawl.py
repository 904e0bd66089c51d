"""Fetches the [url, meta] pairs in its argument, in order, through AddressGuard. Prints each outcome."""

import json
import socket
import sys
import time

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess

stub_lookup = socket.getaddrinfo


def lookup(host, *arguments, **options):
    if host == "stuck.test":
        time.sleep(1000)
    if host == "mixed.test":
        return stub_lookup("127.0.0.1", *arguments, **options) + stub_lookup("127.0.0.2", *arguments, **options)
    return stub_lookup(host, *arguments, **options)


class InOrder(Spider):
    name = "in_order"

    async def start(self):
        for url, meta in json.loads(sys.argv[1]):
            request = Request(url, meta=meta)
            try:
                outcome = (await self.crawler.engine.download_async(request)).text
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            print(json.dumps([outcome, request.meta.get("address_is_private")]))
        return
        yield


socket.getaddrinfo = lookup
process = AsyncCrawlerProcess(
    {
        "DOWNLOADER_MIDDLEWARES": {"article_crawl.download.guard.AddressGuard": 950},
        "ALLOWED_NETWORKS": ["127.0.0.2/32"],
        "LOG_LEVEL": "ERROR",
        "REMOTE_CONTROL_ENABLED": False,
        "RETRY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        **json.loads(sys.argv[2]),
    }
)
process.crawl(InOrder)
process.start()
