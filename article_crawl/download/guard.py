"""Keeps a public site from leading the crawler to a private address."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from enum import IntEnum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any, NamedTuple, Self
from weakref import WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.http import Response
from scrapy.resolver import HostResolution
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet import address as twisted_address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from article_crawl.errors import InputError

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_CACHE_SECONDS = 300


class PrivateAddress(IgnoreRequest):
    """The request's host has an address that its site may not lead to."""


class AddressKind(IntEnum):
    PUBLIC = 0
    PRIVATE = 1  # this machine or a local network
    RESERVED = 2  # link-local, cloud metadata, multicast and the like: never a web site


_MOST_ALLOWED = {"public": AddressKind.PUBLIC, "private": AddressKind.PRIVATE, "typed": AddressKind.RESERVED}


def _networks(text: str) -> list[Network]:
    return [ip_network(cidr) for cidr in text.split()]


# Cloud platforms' own services outside link-local space, and ranges that some Python versions call global.
_RESERVED = _networks("""100.100.100.200 168.63.129.16 fd00:ec2::/32 fd20:ce::254
    192.0.0.0/24 192.88.99.0/24 3fff::/20""")
# The unspecified addresses reach this machine, and development servers print them as their own.
_PRIVATE = _networks("""0.0.0.0 127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 198.18.0.0/15
    :: ::1 fc00::/7""")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


def classify(address: Address, allowed_networks: Sequence[Network] = ()) -> AddressKind:
    """IPv4-mapped, NAT64 and 6to4 addresses count as the IPv4 address inside them."""
    if _within(address, allowed_networks):
        return AddressKind.PUBLIC
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if embedded:
            return classify(embedded, allowed_networks)
    if _within(address, _RESERVED):
        return AddressKind.RESERVED
    if _within(address, _PRIVATE):
        return AddressKind.PRIVATE
    unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return AddressKind.PUBLIC if unicast and address.is_global else AddressKind.RESERVED


def _within(address: Address, networks: Iterable[Network]) -> bool:
    return any(address in network for network in networks)


class AddressGuard:
    """Downloader middleware. Place it after the one that sets `meta["proxy"]`.

    `meta["trust"]` is "public" (the default), "private" (the site is itself private) or "typed" (by the user).
    """

    def __init__(self, allowed_networks: Sequence[Network], lookups: "_Lookups") -> None:
        self._allowed_networks = allowed_networks
        self._lookups = lookups

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        cidrs = [str(cidr).strip() for cidr in settings.getlist("ALLOWED_NETWORKS")]
        try:
            networks = [ip_network(cidr, strict=False) for cidr in cidrs if cidr]
        except ValueError as error:
            raise InputError(f"ALLOWED_NETWORKS must list ranges such as 10.1.0.0/16, but {error}.") from error
        cache_size = settings.getint("DNSCACHE_SIZE") if settings.getbool("DNSCACHE_ENABLED") else 0
        return cls(networks, _Lookups(settings.getfloat("DNS_TIMEOUT"), cache_size))

    async def process_request(self, request: Request) -> None:
        host = urlparse_cached(request).hostname or ""
        proxied = bool(request.meta.get("proxy"))
        try:
            found = await self._lookups.addresses(host, recall_failure=proxied)
        except CannotResolveHostError:
            if not proxied:
                raise
            request.meta["address_is_private"] = False
            return
        resolver = _PinningResolver.installed()
        addresses = resolver.pinned(host) or self._most_public(found)
        request.meta["address_is_private"] = any(map(self._kind, addresses))
        for address in addresses:
            self._check(request, address)
        if not proxied:
            resolver.pin(request, addresses)

    def process_response(self, request: Request, response: Response) -> Response:
        _PinningResolver.installed().release(request)
        # A kept-alive connection may have been opened for a request with more trust.
        if response.ip_address and not request.meta.get("proxy"):
            self._check(request, response.ip_address)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        _PinningResolver.installed().release(request)

    def _kind(self, address: Address) -> AddressKind:
        return classify(address, self._allowed_networks)

    def _most_public(self, addresses: Sequence[Address]) -> Sequence[Address]:
        """A stray private record neither loses a public site nor earns it a private site's trust."""
        best = min(map(self._kind, addresses))
        return [address for address in addresses if self._kind(address) == best]

    def _check(self, request: Request, address: Address) -> None:
        kind = self._kind(address)
        if kind > _MOST_ALLOWED[request.meta.get("trust", "public")]:
            host = urlparse_cached(request).hostname
            raise PrivateAddress(
                f"{host} has the {kind.name.lower()} address {address}; add it to ALLOWED_NETWORKS to fetch from it"
            )


class _Lookup(NamedTuple):
    expires: float
    answer: Future[list[Address]]


class _Lookups:
    """Resolves names, sharing each lookup among the requests that come before it expires."""

    def __init__(self, timeout: float, cache_size: int) -> None:
        self._timeout = timeout
        self._cache_size = cache_size
        self._cache: dict[str, _Lookup] = {}  # oldest first

    async def addresses(self, host: str, recall_failure: bool) -> list[Address]:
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
class _PinningResolver:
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
