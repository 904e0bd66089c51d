"""Undoes the Content-Encoding of a body, downloaded or archived. A part of a page never passes for the whole."""

import io
import re
import sys
import zlib

import brotli

from article_crawl.core.compression import GZIP_MAGIC, gunzip

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")
_PIECE = 2**16


class BadBody(Exception):
    """A response does not give its whole content."""


class CutShort(BadBody):
    pass


class Damaged(BadBody):
    pass


class TooLarge(BadBody):
    pass


def decompressed(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Servers and crawlers name codings that they did not apply, so one counts only if the body bears it out."""
    for coding in reversed(content_encoding.lower().split(",")):
        try:
            body = _undo(coding.strip(), body, limit) if body else body
        except (CutShort, Damaged):
            if not _MARKUP.match(body):
                raise
    return body


def ends_like_a_page(body: bytes) -> bool:
    """Whether a body is whole for our purposes, though its length or its compression says that it was cut."""
    return b"</html" in body[-200:].lower()


def _undo(coding: str, body: bytes, limit: int) -> bytes:
    try:
        data, is_whole = _unpack(coding, body, limit + 1)
    except (brotli.error, zstd.ZstdError, zlib.error):
        raise Damaged from None
    if len(data) > limit:
        raise TooLarge
    if not is_whole and not ends_like_a_page(data):
        raise CutShort
    return data


def _unpack(coding: str, body: bytes, most: int) -> tuple[bytes, bool]:
    if coding in ("gzip", "x-gzip", "deflate") and body.startswith(GZIP_MAGIC):
        data, is_damaged = gunzip(body, most)
        if is_damaged and not data:
            raise Damaged
        return data, not is_damaged
    if coding == "deflate":  # servers send it with zlib's header and without
        inflater = zlib.decompressobj(zlib.MAX_WBITS if body.startswith(b"\x78") else -zlib.MAX_WBITS)
        return inflater.decompress(body, most), inflater.eof
    if coding == "br":
        unpacker = brotli.Decompressor()
        return bytes(unpacker.process(body, output_buffer_limit=most)), unpacker.is_finished()
    if coding == "zstd":
        return _unzstd(body, most)
    return body, True


def _unzstd(body: bytes, most: int) -> tuple[bytes, bool]:
    output = io.BytesIO()
    try:
        with zstd.ZstdFile(io.BytesIO(body)) as frames:
            while output.tell() < most and (piece := frames.read1(_PIECE)):
                output.write(piece)
    except EOFError:
        return output.getvalue(), False
    return output.getvalue(), True
