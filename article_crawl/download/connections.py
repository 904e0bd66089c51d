"""Scrapy's HTTP handler, with bounds on its open connections and on the size of a response's headers.

Neither Scrapy nor Twisted has a setting or a hook for these, so their private classes are subclassed.
"""

import asyncio
import resource
from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import (
    HTTP11DownloadHandler,
    _LenientHTTP11ClientFactory,
    _LenientHTTP11ClientProtocol,
)
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.interfaces import ISSLTransport
from twisted.python.failure import Failure
from twisted.web.client import HTTPConnectionPool

HEADER_BYTES = 256 * 1024
MOST_IDLE = 1000  # however many files may be open, as each idle TLS connection also holds memory
_OTHER_FILES = 96  # the least that is left to the database, the archive, the workers' pipes and name lookups


class TooManyHeaders(Exception):
    pass


class _Protocol(_LenientHTTP11ClientProtocol):
    """Twisted takes any number of headers, but none of 16 KiB, which a Content-Security-Policy can reach."""

    _header_bytes = 0

    def request(self, request: Any) -> Any:
        self._header_bytes = 0
        answer = super().request(request)
        assert self._parser is not None
        self._parser.MAX_LENGTH = 2 * HEADER_BYTES  # of a line; never reached, so that the error is always ours
        return answer

    def dataReceived(self, data: bytes) -> None:
        parser = self._parser
        super().dataReceived(data)
        if parser and parser is self._parser and parser.line_mode:  # the same response, and its body has not begun
            self._header_bytes += len(data)
            if self._header_bytes > HEADER_BYTES:
                self._giveUp(Failure(TooManyHeaders()))


class _Factory(_LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)


class _Pool(HTTPConnectionPool):
    """Keeps idle and busy connections together within the process's limit of open files."""

    _factory = _Factory

    def __init__(self, concurrency: int, per_host: int) -> None:
        from twisted.internet import reactor

        super().__init__(reactor)
        self.maxPersistentPerHost = per_host
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        sockets = max(files - max(files // 4, _OTHER_FILES), 8)
        self._most_idle = min(max((sockets - concurrency) // 2, 1), MOST_IDLE)
        self.room = asyncio.Semaphore(sockets - self._most_idle)  # for busy connections

    def getConnection(self, key: Hashable, endpoint: Any) -> Any:
        connection = super().getConnection(key, endpoint)
        self._forget_if_empty(key)
        return connection

    def _putConnection(self, key: Hashable, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > self._most_idle:
            # Twisted holds a timer for each idle connection, in the order in which they fell idle.
            oldest = next(iter(self._timeouts.values()))
            arguments = oldest.args
            oldest.cancel()
            self._removeConnection(*arguments)

    def _removeConnection(self, key: Hashable, connection: Any) -> None:
        super()._removeConnection(key, connection)
        self._forget_if_empty(key)
        # An orderly end of TLS keeps the socket until the server answers, and some never do.
        if connection.state == "QUIESCENT" and ISSLTransport.providedBy(connection.transport):
            connection.transport.abortConnection()

    def _forget_if_empty(self, key: Hashable) -> None:
        """Twisted would keep an empty list for every host that it has seen."""
        if not self._connections.get(key):
            self._connections.pop(key, None)


_POOLS: WeakKeyDictionary[Crawler, _Pool] = WeakKeyDictionary()  # Scrapy makes one handler for http and one for https


class BoundedHandler(HTTP11DownloadHandler):
    """Download handler. It closes the connection that has been idle longest when there are too many.

    A request waits, before its timeout starts, while CONCURRENT_REQUESTS asks for more sockets than may be open.
    """

    _pool: _Pool

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if crawler not in _POOLS:
            _POOLS[crawler] = _Pool(crawler.settings.getint("CONCURRENT_REQUESTS"), self._pool.maxPersistentPerHost)
        self._pool = _POOLS[crawler]

    async def download_request(self, request: Request) -> Response:
        async with self._pool.room:
            return await super().download_request(request)
