"""Looks up host names, and makes Twisted connect to the very addresses that were checked."""

import asyncio
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from ipaddress import ip_address
from typing import Any, NamedTuple, Self
from weakref import WeakSet

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError
from scrapy.resolver import HostResolution
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet import address as twisted_address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from article_crawl.download.addresses import Address

_CACHE_SECONDS = 300


class _Lookup(NamedTuple):
    expires: float
    answer: Future[list[Address]]


class Lookups:
    """Resolves names, sharing each lookup among the requests that come before it expires."""

    def __init__(self, timeout: float, cache_size: int) -> None:
        self._timeout = timeout
        self._cache_size = cache_size
        self._cache: dict[str, _Lookup] = {}  # oldest first

    async def addresses(self, host: str, recall_failure: bool) -> list[Address]:
        """Raises CannotResolveHostError. A failed lookup is tried again, unless `recall_failure` is set."""
        try:
            return [ip_address(host)]
        except ValueError:
            answer = self._answer(host, recall_failure, time.monotonic())
        try:
            if not answer.done():
                await asyncio.wait_for(asyncio.wrap_future(answer), self._timeout)
            return answer.result()
        except TimeoutError:
            raise CannotResolveHostError(f"cannot resolve {host}: no answer in {self._timeout:g} s") from None

    def _answer(self, host: str, recall_failure: bool, now: float) -> Future[list[Address]]:
        known = self._cache.get(host)
        if known and now < known.expires and (recall_failure or not (known.answer.done() and known.answer.exception())):
            return known.answer
        answer: Future[list[Address]] = Future()
        answer.set_running_or_notify_cancel()  # so that one request's timeout cancels it for no other
        # A lookup cannot be interrupted. In a thread of its own, a stuck one delays neither others nor the exit.
        threading.Thread(target=_look_up, args=(host, answer), daemon=True).start()
        self._cache.pop(host, None)
        self._cache[host] = _Lookup(now + _CACHE_SECONDS, answer)
        if len(self._cache) > self._cache_size:
            del self._cache[next(iter(self._cache))]
        return answer


def _look_up(host: str, answer: Future[list[Address]]) -> None:
    try:
        results = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        answer.set_result(list(dict.fromkeys(ip_address(endpoint[0]) for *_, endpoint in results)))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        answer.set_exception(CannotResolveHostError(f"cannot resolve {host}: {cause}"))


class _Pin(NamedTuple):
    addresses: Sequence[Address]
    requests: WeakSet[Request]


@implementer(IHostnameResolver)
class PinningResolver:
    """Answers the reactor with the checked addresses of each host that has a request under way."""

    def __init__(self, fallback: Any) -> None:
        self._fallback = fallback  # for names that no request asks for, such as a proxy's
        self._pins: dict[str, _Pin] = {}

    @classmethod
    def installed(cls) -> Self:
        """Scrapy installs its own resolver when the reactor starts, which can be after the middleware is built."""
        from twisted.internet import reactor

        pluggable: Any = reactor
        if isinstance(pluggable.nameResolver, cls):
            return pluggable.nameResolver
        resolver = cls(pluggable.nameResolver)
        pluggable.installNameResolver(resolver)
        return resolver

    def pinned(self, host: str) -> Sequence[Address]:
        pin = self._pins.get(_ascii_name(host))
        return pin.addresses if pin and pin.requests else ()

    def pin(self, request: Request, addresses: Sequence[Address]) -> None:
        name = _ascii_name(urlparse_cached(request).hostname or "")
        if not self.pinned(name):
            self._pins[name] = _Pin(addresses, WeakSet())
        self._pins[name].requests.add(request)

    def release(self, request: Request) -> None:
        name = _ascii_name(urlparse_cached(request).hostname or "")
        if pin := self._pins.get(name):
            pin.requests.discard(request)
            if not pin.requests:
                del self._pins[name]

    def resolveHostName(
        self,
        resolutionReceiver: Any,
        hostName: str,
        portNumber: int = 0,
        addressTypes: Sequence[type] | None = None,
        transportSemantics: str = "TCP",
    ) -> Any:
        addresses = self.pinned(hostName)
        if not addresses:
            return self._fallback.resolveHostName(
                resolutionReceiver, hostName, portNumber, addressTypes, transportSemantics
            )
        resolution = HostResolution(hostName)
        resolutionReceiver.resolutionBegan(resolution)
        for address in addresses:
            family = twisted_address.IPv6Address if address.version == 6 else twisted_address.IPv4Address
            if addressTypes is None or family in addressTypes:
                resolutionReceiver.addressResolved(family("TCP", str(address), portNumber))
        resolutionReceiver.resolutionComplete()
        return resolution


def _ascii_name(host: str) -> str:
    """URLs hold international names as Punycode, but Twisted asks for them in Unicode."""
    labels = host.lower().rstrip(".").split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)
