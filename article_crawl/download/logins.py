"""Sends the `user:password@` of a URL that the user gave to its own host, as Basic authentication."""

import base64
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from article_crawl.core.config import Config
from article_crawl.core.urls import Login, split_url


class Logins:
    """In memory only. A host has the first login that was given for it, and a URL that came with another has that."""

    def __init__(self) -> None:
        self._of_host: dict[str, Login] = {}
        self._of_url: dict[str, Login] = {}

    def add(self, login: Login | None) -> None:
        if login:
            is_secure, host, _ = split_url(login.url)
            first = self._of_host.setdefault(host, login)
            if (first.credentials, split_url(first.url)[0]) != (login.credentials, is_secure):
                self._of_url[login.url] = login

    def header_for(self, request: Request) -> bytes | None:
        if not self._of_host:
            return None
        address = urlparse_cached(request)
        login = self._of_url.get(request.url) or self._of_host.get(address.netloc)
        if login is None or (split_url(login.url)[0] and address.scheme != "https"):
            return None
        if request.meta.get("page_host", address.hostname) != address.hostname:
            return None  # a page of another host could read this one as the user
        return b"Basic " + base64.b64encode(login.credentials)


class BasicAuthentication:
    """Downloader middleware. It has the logins of the spider, if that has any, and those of the setting LOGINS."""

    def __init__(self, logins: Logins) -> None:
        self._logins = logins

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        logins = getattr(crawler.spider, "_logins", None) or Logins()
        for login in Config.from_settings(crawler.settings).logins:
            logins.add(login)
        return cls(logins)

    def process_request(self, request: Request) -> None:
        if header := self._logins.header_for(request):
            request.headers.setdefault(b"Authorization", header)
