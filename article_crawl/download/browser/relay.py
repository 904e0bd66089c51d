"""Answers a page's requests through Scrapy's downloader, so that the address guard and all limits hold for them."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urljoin, urlsplit
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from article_crawl.core.config import Config
from article_crawl.core.responses import GONE_STATUSES, REDIRECT_STATUSES
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import site_name
from article_crawl.download import politeness
from article_crawl.download.browser.scripts import ScriptCache, validators_of
from article_crawl.download.codings import TooLarge
from article_crawl.download.side import SideDownloads
from article_crawl.frontier.messages import Trust
from article_crawl.frontier.responses import Headers, flat_headers, location_in

if TYPE_CHECKING:
    from playwright.async_api import Route

MOST_REQUESTS = 300  # of a page, or of one step in it
MOST_REDIRECTS = 5
HOST_PATIENCE_SECONDS = 2  # a request that is held open on purpose must not block the page's others
_CODE = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_METHODS = ("GET", "HEAD", "POST")
_NOT_PASSED_ON = re.compile(r"host|connection|accept-encoding|content-length|user-agent|sec-ch-.*|proxy-.*|:.*")
_NOT_PASSED_BACK = re.compile(r"content-(?:encoding|length|disposition)|transfer-encoding|connection|refresh|link")
_RELATIVE_IMPORT = re.compile(rb"""(?:^|[;\n])\s{0,20}(?:import|export)\b[^;"'()]{0,2000}["']\.{1,2}/""")
_CREDENTIALS = ("cookie", "authorization")


class Served(NamedTuple):
    url: str
    headers: Headers
    body: bytes


class Failure(NamedTuple):
    url: str
    status: int | None  # None: no answer
    is_own: bool  # it went to the page's own site


class Network:
    """What the relays of a crawl share."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._config = config
        self._room: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self.downloads = SideDownloads(crawler)
        self.scripts = ScriptCache()

    async def download(self, request: Request) -> Response:
        async with self._turn(urlsplit(request.url).netloc):
            return await self.downloads.download(request)

    @asynccontextmanager
    async def _turn(self, host: str) -> AsyncIterator[None]:
        room = self._room.setdefault(host, asyncio.Semaphore(self._config.limits_of(host).concurrency))
        await room.acquire()
        unreleased = [room]
        timer = asyncio.get_running_loop().call_later(HOST_PATIENCE_SECONDS, lambda: unreleased.pop().release())
        try:
            yield
        finally:
            timer.cancel()
            if unreleased:
                room.release()


class Relay:
    def __init__(self, network: Network, served: Served, trust: Trust) -> None:
        self._network = network
        self._served = served
        self._trust = trust
        self._site = site_name(urlsplit(served.url).netloc)
        self._is_shown = False
        self._open: dict[asyncio.Task[Response], float] = {}
        self.allowance = MOST_REQUESTS
        self.failures: deque[Failure] = deque(maxlen=MOST_REQUESTS)
        self.answered = 0
        self.leaves_for: str | None = None
        self.refused: Response | None = None  # by the page's own site

    def is_loading(self, within: float = float("inf")) -> bool:
        """Whether a request that began in the last seconds is open."""
        return any(time.monotonic() - began < within for began in self._open.values())

    def begin_step(self) -> None:
        self.allowance, self.refused = MOST_REQUESTS, None
        self.failures.clear()

    def close(self) -> None:
        self.allowance = 0
        for task in self._open:
            task.cancel()

    async def answer(self, route: "Route") -> None:
        with suppress(Exception):  # the page may have closed, and Playwright would raise that in another call
            request = route.request
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type in _CODE + _DATA and request.method in _METHODS and self.allowance > 0:
                self.allowance -= 1
                await self._pass_on(route)
            else:
                await route.abort("blockedbyclient")

    async def _navigate(self, route: "Route") -> None:
        """Where to go next is the frontier's decision. "No content" leaves the page as it is."""
        if not self._is_shown:
            self._is_shown = True
            await route.fulfill(status=200, headers=_document_headers(self._served), body=self._served.body)
            return
        if route.request.frame.parent_frame is None and route.request.method == "GET":
            self.leaves_for = route.request.url
        await route.fulfill(status=204)

    async def _pass_on(self, route: "Route") -> None:
        task = asyncio.ensure_future(self._fetch(route))
        self._open[task] = time.monotonic()
        try:
            await asyncio.wait([task])
            error = None if task.cancelled() else task.exception()
            url = route.request.url
            is_own = is_same_publisher(self._site, urlsplit(url).netloc)
            if task.cancelled() or error:
                if error and not isinstance(error, IgnoreRequest | TooLarge):
                    self.failures.append(Failure(url, None, is_own))
                await route.abort("failed")
                return
            response = task.result()
            if is_own and politeness.is_refusal(response.status):
                self.refused = response
            is_gone = response.status in GONE_STATUSES and route.request.resource_type in _DATA
            if is_gone or politeness.is_temporary(response.status):
                self.failures.append(Failure(url, response.status, is_own))
            headers, body = _for_browser(flat_headers(response.headers)), response.body
            if route.request.resource_type == "script" and response.status == 200:
                body = _forwarding_module(url, response) or body
            await route.fulfill(status=response.status, headers=headers, body=body)
        finally:
            del self._open[task]
            self.answered += 1

    async def _fetch(self, route: "Route") -> Response:
        """It follows redirects itself, as the browser would not ask us for their targets."""
        asked, scripts = route.request, self._network.scripts
        is_code, key = asked.resource_type in _CODE, f"{self._trust} {asked.url}"
        known, is_fresh = scripts.get(key, self._served.url) if is_code else (None, False)
        if known and is_fresh:
            return known
        url, method, body = asked.url, asked.method, asked.post_data_buffer
        sent = await asked.all_headers()
        headers = {name: value for name, value in sent.items() if not _NOT_PASSED_ON.fullmatch(name)}
        for _ in range(MOST_REDIRECTS + 1):
            validators = validators_of(known) if known and known.url == url else {}
            request = Request(url, method=method, headers=headers | validators, body=body, meta={"trust": self._trust})
            response = await self._network.download(request)
            if known and validators and response.status == 304:
                return known
            location = location_in(flat_headers(response.headers))
            if response.status not in REDIRECT_STATUSES or not location:
                if is_code:
                    scripts.keep(key, self._served.url, response)
                return response
            previous, url = url, urljoin(url, location)
            if urlsplit(url)[:2] != urlsplit(previous)[:2]:
                headers = {name: value for name, value in headers.items() if name not in _CREDENTIALS}
            if response.status not in (307, 308):
                method, body = "GET", None
        raise IgnoreRequest("too many redirects")


def _forwarding_module(asked: str, response: Response) -> bytes | None:
    """A module that was redirected must be loaded from where it is, or its relative imports would be wrong."""
    if urljoin(asked, ".") == urljoin(response.url, ".") or not _RELATIVE_IMPORT.search(response.body):
        return None
    source = json.dumps(response.url)
    return f"export * from {source}; import * as all from {source}; export default all.default;".encode()


def _for_browser(headers: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    joined: dict[str, str] = {}
    for raw_name, raw_value in headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        if not _NOT_PASSED_BACK.fullmatch(name):
            separator = "\n" if name == "set-cookie" else ", "
            joined[name] = joined[name] + separator + value if name in joined else value
    return joined


def _document_headers(served: Served) -> dict[str, str]:
    """The bytes are known to be a page, whatever the server called them, and a browser never guesses UTF-8."""
    headers = _for_browser(served.headers)
    charset = re.search(r"charset=[\"']?([\w-]+)", headers.get("content-type", ""), re.I)
    name = charset[1] if charset else None
    if not served.body.isascii():
        with suppress(UnicodeDecodeError):
            served.body.decode()
            name = "utf-8"
    return headers | {"content-type": f"text/html; charset={name}" if name else "text/html"}
