"""Reads the web pages out of any crawler's WARC file."""

import io
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from article_crawl.core.records import timestamp_of
from article_crawl.core.responses import Response
from article_crawl.core.urls import page_url
from article_crawl.extraction.discovery import sniff
from article_crawl.sources.ingest.bodies import CUT_SHORT, TOO_LARGE, Unusable, decoded
from article_crawl.sources.ingest.files import Damage
from article_crawl.store.warc import RENDERED_AS, Capture

LONGEST_HEAD = 2**18
_SKIP_SIZE = 2**20
_HEADS = StatusAndHeadersParser([], verify=False)
_MAY_BE_HTML = re.compile(r"html|xml|text/plain|octet-stream|^[^/]*$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Passed:
    """A response that gives no page. Without a `cause`, it never was one: an image, a redirect, an error."""

    url: str
    cause: str | None = None


def read_captures(file: io.BufferedReader, limit: int) -> Iterator[Capture | Passed]:
    """One item for each response, resource or revisit. `limit` is the most bytes that a body may have."""
    shell: Capture | None = None  # a page whose rendered form is in a conversion record that is yet to come
    rendered_as = None
    for fields, block in _records(file, limit):
        kind = fields.get_header("WARC-Type", "").lower()
        if shell and kind == "conversion" and fields.get_header("WARC-Record-ID") == rendered_as:
            yield replace(shell, rendered=block) if len(block) <= limit else Passed(shell.response.url, TOO_LARGE)
            shell = None
        elif kind in ("response", "resource", "revisit"):
            if shell:
                yield shell
            item, shell = _item_of(kind, fields, block, limit), None
            if isinstance(item, Capture) and (rendered_as := fields.get_header(RENDERED_AS)):
                shell = item
            else:
                yield item
    if shell:
        yield shell


def _records(file: io.BufferedReader, limit: int) -> Iterator[tuple[StatusAndHeaders, bytes]]:
    """Raises Damage at a torn record, which warcio's iterator would pass. A block far over `limit` is cut."""
    number, line = 1, b""
    try:
        while True:
            while not line.strip():
                if not (line := file.readline(LONGEST_HEAD)):
                    return
            if not line.startswith(b"WARC/"):
                raise Damage("it does not start like a WARC record")
            fields = _HEADS.parse(LimitReader(file, LONGEST_HEAD), line)
            length = fields.get_header("Content-Length", "")
            if not re.fullmatch(r"[0-9]{1,18}", length):
                raise Damage("it has no Content-Length" if file.peek(1) else "the file ends too soon")
            block = _read_block(file, int(length), keep=limit + LONGEST_HEAD + 1)
            line = file.readline(LONGEST_HEAD)
            line = line if line.strip() else file.readline(LONGEST_HEAD)
            if line.strip() and not line.startswith(b"WARC/"):
                raise Damage("its Content-Length is wrong")
            yield fields, block
            number += 1
    except Damage as damage:
        raise Damage(f"record {number:,}: {damage}") from None


def _read_block(file: io.BufferedReader, length: int, keep: int) -> bytes:
    pieces, done = [], 0
    while done < length:
        if not (piece := file.read(min(length - done, _SKIP_SIZE))):
            raise Damage("the file ends too soon")
        if done < keep:
            pieces.append(piece)
        done += len(piece)
    return b"".join(pieces)


def _item_of(kind: str, fields: StatusAndHeaders, block: bytes, limit: int) -> Capture | Passed:
    target = fields.get_header("WARC-Target-URI", "").strip("<>")  # wget writes the brackets
    url = page_url(target)
    if url is None or kind == "revisit" or not block:
        return Passed(target)
    stream = io.BytesIO(block)
    if kind == "resource":
        head = StatusAndHeaders("200 OK", [("Content-Type", fields.get_header("Content-Type", ""))])
    else:
        head = _HEADS.parse(LimitReader(stream, LONGEST_HEAD))
    content_type = head.get_header("Content-Type")
    if head.get_statuscode() not in ("200", "203") or not _MAY_BE_HTML.search(content_type or ""):
        return Passed(url)
    try:
        if len(body := stream.read()) > limit:
            raise Unusable(TOO_LARGE)
        if fields.get_header("WARC-Truncated") or fields.get_header("WARC-Segment-Number"):
            raise Unusable(CUT_SHORT)
        body = decoded(body, head, limit)
        if sniff(body, content_type) != "html":
            return Passed(url)
        headers = [(name.encode(), value.encode()) for name, value in head.headers]
        address = fields.get_header("WARC-IP-Address")
        return Capture(Response(url, _time_of(fields), int(head.get_statuscode()), headers, body, (), address))
    except Unusable as cause:
        return Passed(url, str(cause))


def _time_of(fields: StatusAndHeaders) -> float:
    try:
        timestamp = timestamp_of(fields.get_header("WARC-Date", ""))
    except ValueError:
        timestamp = 0
    if not 0 < timestamp < time.time() + 86400:  # a capture from the future would outrank every later download
        raise Unusable("its WARC-Date is missing, invalid or in the future")
    return timestamp
