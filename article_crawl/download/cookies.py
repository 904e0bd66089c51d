"""Gets past a site's cookie check, which is a redirect that sets a cookie and loops without it."""

import re
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from article_crawl.core.responses import REDIRECT_STATUSES
from article_crawl.core.urls import site_name

MOST_SITES = 1000
MOST_COOKIES = 20
_PAIR = re.compile(rb"\s*([\x21-\x3a\x3c\x3e-\x7e]{1,200})=([\x20-\x3a\x3c-\x7e]{0,2000})(?:;|$)")
_SECURE = re.compile(rb";\s*secure\s*(?:;|$)", re.I)


class RedirectCookies:
    """Downloader middleware. Other cookies are not kept, as they would make a page depend on those before it."""

    def __init__(self) -> None:
        self._jars: dict[str, dict[bytes, tuple[bytes, bool]]] = {}  # by site, the latest last

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        address = urlparse_cached(request)
        jar = self._jars.get(site_name(address.netloc), {})
        pairs = [pair for pair, is_secure in jar.values() if address.scheme == "https" or not is_secure]
        if pairs:
            request.headers.setdefault(b"Cookie", b"; ".join(pairs))

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status in REDIRECT_STATUSES and (lines := response.headers.getlist(b"Set-Cookie")):
            site = site_name(urlparse_cached(request).netloc)
            jar = self._jars.pop(site, {})
            for line in lines:
                if (found := _PAIR.match(line)) and (found[1] in jar or len(jar) < MOST_COOKIES):
                    jar[found[1]] = (found[1] + b"=" + found[2], bool(_SECURE.search(line)))
            self._jars[site] = jar
            if len(self._jars) > MOST_SITES:
                del self._jars[next(iter(self._jars))]
        return response
