"""Turns a capture into WARC records and back."""

import base64
import hashlib
import re
import string
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import responses
from urllib.parse import quote, urlsplit

from article_crawl import __version__
from article_crawl.core.responses import Headers, Response

_BLANK_LINE = b"\r\n\r\n"
_NOT_A_TOKEN = re.compile(rb"[^\w!#$%&'*+.^`|~-]")
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_ABOUT_THE_TRANSFER = (b"content-encoding", b"transfer-encoding", b"content-length")
_CREDENTIALS = (b"authorization", b"proxy-authorization")
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
_IDENTICAL_PAYLOAD = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
_RENDERED_AS = "X-Crawler-Rendered-As"
_SAME_CONTENT = "urn:article-crawl:revisit:same-content"


@dataclass(frozen=True, slots=True)
class Revisit:
    """The earlier response that stands for a later one. Unless `is_identical`, only the page's furniture differs."""

    url: str
    fetched_at: float
    is_identical: bool


@dataclass(frozen=True, slots=True)
class Capture:
    """What the archive keeps of one download. `Response.is_private` is not kept.

    With `revisit_of`, the body is not stored. Pass it all the same: its digest and length are recorded.
    """

    response: Response
    rendered: bytes | None = None  # the page as a browser built it, in UTF-8
    revisit_of: Revisit | None = None


def warcinfo_record(file_name: str, now: float) -> bytes:
    fields = {
        "WARC-Type": "warcinfo",
        "WARC-Record-ID": _new_id(),
        "WARC-Date": _timestamp(now),
        "WARC-Filename": file_name,
        "Content-Type": "application/warc-fields",
    }
    return _record(fields, f"software: article_crawl/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode())


def capture_records(capture: Capture) -> list[bytes]:
    """The response or revisit record, the request record, and a conversion record for a rendered page."""
    url = _one_word(capture.response.url)
    response_id = _new_id()
    shared = {"WARC-Date": _timestamp(capture.response.fetched_at), "WARC-Target-URI": url}
    response = {
        "WARC-Type": "revisit" if capture.revisit_of else "response",
        "WARC-Record-ID": response_id,
        **shared,
        **_payload_fields(capture),
        "Content-Type": "application/http; msgtype=response",
    }
    if capture.response.ip_address:
        response["WARC-IP-Address"] = _one_word(capture.response.ip_address)
    if capture.response.is_truncated:
        response["WARC-Truncated"] = "unspecified"
    request = {
        "WARC-Type": "request",
        "WARC-Record-ID": _new_id(),
        **shared,
        "WARC-Concurrent-To": response_id,
        "Content-Type": "application/http; msgtype=request",
    }
    block = _response_head(capture.response) + (b"" if capture.revisit_of else capture.response.body)
    conversions = []
    if capture.rendered is not None and not capture.revisit_of:
        response[_RENDERED_AS] = conversion_id = _new_id()
        conversion = {"WARC-Type": "conversion", "WARC-Record-ID": conversion_id, **shared}
        conversion |= {"WARC-Refers-To": response_id, "Content-Type": "text/html; charset=utf-8"}
        conversions.append(_record(conversion, capture.rendered))
    return [_record(response, block), _record(request, _request_head(url, capture.response)), *conversions]


def records_after(record: bytes) -> int:
    """How many of the following records belong to the same capture as this first one."""
    head = record.partition(_BLANK_LINE)[0]
    if head.startswith(b"WARC/1.1\r\nWARC-Type: warcinfo\r\n"):
        return 0
    return 2 if f"\r\n{_RENDERED_AS}: ".encode() in head else 1


def _payload_fields(capture: Capture) -> dict[str, str]:
    earlier = capture.revisit_of
    if earlier is None:
        return {"WARC-Payload-Digest": _digest(capture.response.body)}
    fields = {
        "WARC-Refers-To-Target-URI": _one_word(earlier.url),
        "WARC-Refers-To-Date": _timestamp(earlier.fetched_at),
    }
    if capture.response.status == 304:
        return {"WARC-Profile": _NOT_MODIFIED, **fields}
    if earlier.is_identical:
        # The standard counts the head without its body as truncated.
        fields |= {"WARC-Payload-Digest": _digest(capture.response.body), "WARC-Truncated": "length"}
        return {"WARC-Profile": _IDENTICAL_PAYLOAD, **fields}
    # No digest: replay tools would look for a stored payload that has it, and there is none.
    return {"WARC-Profile": _SAME_CONTENT, **fields}


def parse_capture(response: bytes, request: bytes = b"", conversion: bytes | None = None) -> Capture:
    """The inverse of `capture_records`. Raises ValueError if the records are anything else."""
    _, warc_headers, block = _split_head(response)
    fields = {name.decode(): value.decode() for name, value in warc_headers}
    if fields.get("WARC-Type") not in ("response", "revisit"):
        raise ValueError("it is not a response record")
    status_line, headers, body = _split_head(block.removesuffix(_BLANK_LINE))
    _, _, request_block = _split_head(request)
    _, request_headers, _ = _split_head(request_block)
    answer = Response(
        url=fields["WARC-Target-URI"],
        fetched_at=datetime.fromisoformat(fields["WARC-Date"]).timestamp(),
        status=int(status_line.split()[1]),
        headers=headers,
        body=body,
        request_headers=request_headers,
        ip_address=fields.get("WARC-IP-Address"),
        is_truncated=fields.get("WARC-Truncated") == "unspecified",
    )
    return Capture(
        answer,
        revisit_of=_parse_revisit(fields) if fields["WARC-Type"] == "revisit" else None,
        rendered=_split_head(conversion)[2].removesuffix(_BLANK_LINE) if conversion else None,
    )


def _parse_revisit(fields: dict[str, str]) -> Revisit:
    return Revisit(
        url=fields["WARC-Refers-To-Target-URI"],
        fetched_at=datetime.fromisoformat(fields["WARC-Refers-To-Date"]).timestamp(),
        is_identical=fields["WARC-Profile"] != _SAME_CONTENT,
    )


def _response_head(response: Response) -> bytes:
    """Headers that no longer describe the body are kept under another name."""
    length = (b"Content-Length", b"%d" % len(response.body))
    headers = [
        (b"X-Crawler-" + name if name.lower() in _ABOUT_THE_TRANSFER else name, value)
        for name, value in _sanitized(response.headers)
        if (name.title(), value) != length
    ]
    return _head(f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}", [*headers, length])


def _request_head(url: str, response: Response) -> bytes:
    parts = urlsplit(url)
    # Archives get shared, so passwords stay out.
    headers = [
        (name, value) for name, value in _sanitized(response.request_headers) if name.lower() not in _CREDENTIALS
    ]
    if not any(name.lower() == b"host" for name, _ in headers):
        headers.insert(0, (b"Host", parts.netloc.rpartition("@")[2].encode()))
    query = f"?{parts.query}" if parts.query else ""
    return _head(f"GET {parts.path or '/'}{query} HTTP/1.1", headers)


def _sanitized(headers: Headers) -> Headers:
    """Each header stays on a line of its own, whatever the site sent."""
    return [
        (_NOT_A_TOKEN.sub(b"_", name.strip()) or b"_", _CONTROL.sub(b" ", value).strip()) for name, value in headers
    ]


def _record(fields: dict[str, str], block: bytes) -> bytes:
    fields = fields | {"WARC-Block-Digest": _digest(block), "Content-Length": str(len(block))}
    head = _head("WARC/1.1", ((name.encode(), value.encode()) for name, value in fields.items()))
    return b"".join((head, block, _BLANK_LINE))


def _head(first_line: str, headers: Iterable[tuple[bytes, bytes]]) -> bytes:
    return b"\r\n".join([first_line.encode(), *map(b": ".join, headers)]) + _BLANK_LINE


def _split_head(message: bytes) -> tuple[bytes, Headers, bytes]:
    head, _, rest = message.partition(_BLANK_LINE)
    first_line, *lines = head.split(b"\r\n")
    return first_line, [line.partition(b": ")[::2] for line in lines], rest


def _one_word(text: str) -> str:
    return quote(text, safe=string.punctuation, errors="surrogatepass")


def _timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat().replace("+00:00", "Z")


def _digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def _new_id() -> str:
    return f"<{uuid.uuid4().urn}>"
