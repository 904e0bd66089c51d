"""Reads the headers, status and body of a response."""

import hashlib
from collections.abc import Sequence
from http.client import responses
from urllib.parse import quote_from_bytes

from scrapy.http import Headers as ScrapyHeaders
from scrapy.http import Response

Headers = tuple[tuple[bytes, bytes], ...]


def header_in(headers: Sequence[tuple[bytes, bytes]], name: bytes) -> str | None:
    """`name` is in lower case."""
    for key, value in headers:
        if key.lower() == name:
            try:
                return value.decode()
            except UnicodeDecodeError:
                return value.decode("latin-1")
    return None


def location_in(headers: Headers) -> str:
    """Where a redirect leads, or nothing. Bytes outside ASCII go back to the server as they came, as from a browser."""
    value = next((value for name, value in headers if name.lower() == b"location"), b"")
    return quote_from_bytes(value.strip(), safe=bytes(range(128)))


def flat_headers(headers: ScrapyHeaders) -> Headers:
    return tuple((name, value) for name, values in headers.items() for value in values)


def http_error(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip()


def header_of(response: Response, name: bytes) -> str | None:
    return header_in(flat_headers(response.headers), name)


def hash_of_body(body: bytes) -> int:
    return int.from_bytes(hashlib.sha256(body).digest()[:8], signed=True)
