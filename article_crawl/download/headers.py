"""Bounds a response's headers. Neither Scrapy nor Twisted has a setting or a hook for that."""

from typing import Any

from twisted.web._newclient import HTTPClientParser

HEADER_BYTES = 256 * 1024
_receive = HTTPClientParser.dataReceived


class TooManyHeaders(Exception):
    pass


def limit_headers() -> None:
    """Twisted takes any number of headers, but none of 16 KiB, which a Content-Security-Policy can reach."""
    HTTPClientParser.MAX_LENGTH = 2 * HEADER_BYTES
    HTTPClientParser.dataReceived = _receive_within_limit  # type: ignore[method-assign]


def _receive_within_limit(self: Any, data: bytes) -> None:
    _receive(self, data)
    if self.line_mode:  # the body has not begun
        self.header_bytes = getattr(self, "header_bytes", 0) + len(data)
        if self.header_bytes > HEADER_BYTES:
            raise TooManyHeaders
