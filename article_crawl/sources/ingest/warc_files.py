"""Reads the web pages out of any crawler's WARC or ARC file."""

import io
import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from article_crawl.core.records import timestamp_of
from article_crawl.core.responses import Response
from article_crawl.core.urls import page_url
from article_crawl.extraction.discovery import sniff
from article_crawl.sources.ingest.bodies import CUT_SHORT, TOO_LARGE, Unusable, decoded
from article_crawl.sources.ingest.unpacking import Damage
from article_crawl.store.warc import RENDERED_AS, Capture

LONGEST_HEAD = 2**18
MOST_DESCRIPTION_LINES = 1000
_SKIP_SIZE = 2**20
_HEADS = StatusAndHeadersParser([], verify=False)
# URL, address, time, type, five more fields in version 2, and the length. Old crawlers left spaces in URLs.
_ARC_LINE = re.compile(rb"(\S.{0,8191}?) (\S{1,64}) ([0-9]{8})([0-9]{4,9})? .{0,9999} ([0-9]{1,18})\s*")
_MAY_BE_HTML = re.compile(r"html|xml|text/plain|octet-stream|^[^/]*$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Passed:
    """A response that gives no page. Without a `cause`, it never was one: an image, a redirect, an error."""

    url: str
    cause: str | None = None
    is_filtered: bool = False


Wanted = Callable[[str, float], bool]  # takes a capture's URL and time


def read_captures(
    file: io.BufferedReader, limit: int, wanted: Wanted | None = None, *, is_arc: bool = False
) -> Iterator[Capture | Passed]:
    """One item for each response, resource or revisit. `limit` is the most bytes that a body may have."""
    shell: Capture | None = None  # a page whose rendered form is in a conversion record that is yet to come
    rendered_as = None
    for fields, block in (_arc_records if is_arc else _records)(file, limit):
        kind = fields.get_header("WARC-Type", "").lower()
        if shell and kind == "conversion" and fields.get_header("WARC-Record-ID") == rendered_as:
            yield replace(shell, rendered=block) if len(block) <= limit else Passed(shell.response.url, TOO_LARGE)
            shell = None
        elif kind in ("response", "resource", "revisit"):
            if shell:
                yield shell
            item, shell = _item_of(kind, fields, block, limit, wanted), None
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
            if not line.strip() and not (line := _next_line(file)):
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


def _arc_records(file: io.BufferedReader, limit: int) -> Iterator[tuple[StatusAndHeaders, bytes]]:
    """Each as the WARC record that it would be today."""
    number = 1
    try:
        while line := _next_line(file):
            if line.startswith(b"filedesc://"):
                line = _after_description(file)
                if not line:
                    return
            if not (found := _ARC_LINE.fullmatch(line)):
                raise Damage("it does not start like an ARC record" if file.peek(1) else "the file ends too soon")
            url, address, day, clock, length = (part.decode(errors="replace") for part in found.groups(b"0000"))
            block = _read_block(file, int(length), keep=limit + LONGEST_HEAD + 1)
            if file.peek(1)[:1] not in (b"", b"\n", b"\r"):
                raise Damage("its length is wrong")
            fields = {"Type": "response", "Target-URI": url, "IP-Address": address, "Date": f"{day}T{clock[:6]}"}
            yield StatusAndHeaders("", [(f"WARC-{name}", value) for name, value in fields.items()]), block
            number += 1
    except Damage as damage:
        raise Damage(f"record {number:,}: {damage}") from None


def _after_description(file: io.BufferedReader) -> bytes:
    """The first line of the next record. Writers disagree on the length of an ARC file's description of itself."""
    for _ in range(MOST_DESCRIPTION_LINES):
        line = file.readline(LONGEST_HEAD)
        if not line or (_ARC_LINE.fullmatch(line) and not line.startswith(b"filedesc://")):
            return line
    raise Damage("it does not start like an ARC record")


def _next_line(file: io.BufferedReader) -> bytes:
    """That is not blank. Empty at the end of the file."""
    while (ahead := file.peek(1)) and ahead[:1].isspace():
        file.read(len(ahead) - len(ahead.lstrip()))
    return file.readline(LONGEST_HEAD)


def _read_block(file: io.BufferedReader, length: int, keep: int) -> bytes:
    pieces, done = [], 0
    while done < length:
        if not (piece := file.read(min(length - done, _SKIP_SIZE))):
            raise Damage("the file ends too soon")
        if done < keep:
            pieces.append(piece)
        done += len(piece)
    return b"".join(pieces)


def _item_of(kind: str, fields: StatusAndHeaders, block: bytes, limit: int, wanted: Wanted | None) -> Capture | Passed:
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
        fetched_at = _time_of(fields)
        if wanted and not wanted(url, fetched_at or math.inf):
            return Passed(url, is_filtered=True)
        if len(body := stream.read()) > limit:
            raise Unusable(TOO_LARGE)
        if fields.get_header("WARC-Truncated") or fields.get_header("WARC-Segment-Number"):
            raise Unusable(CUT_SHORT)
        body = decoded(body, head, limit)
        if sniff(body, content_type) != "html":
            return Passed(url)
        if fetched_at is None:
            raise Unusable("its WARC-Date is missing, invalid or in the future")
        headers = [(name.encode(), value.encode()) for name, value in head.headers]
        address = fields.get_header("WARC-IP-Address")
        return Capture(Response(url, fetched_at, int(head.get_statuscode()), headers, body, (), address))
    except Unusable as cause:
        return Passed(url, str(cause))


def _time_of(fields: StatusAndHeaders) -> float | None:
    try:
        timestamp = timestamp_of(fields.get_header("WARC-Date", ""))
    except ValueError:
        return None
    # A capture from the future would outrank every later download.
    return timestamp if 0 < timestamp < time.time() + 86400 else None
