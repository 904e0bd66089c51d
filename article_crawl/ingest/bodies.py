"""Undoes the chunking and compression of an archived HTTP body."""

import io
import re
import sys
import zlib

import brotli
from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders

from article_crawl.ingest.files import GZIP_MAGIC

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CUT_SHORT = "cut short by the crawler that saved it"
TOO_LARGE = "larger than DOWNLOAD_MAXSIZE"
_CHUNK_SIZE_LINE = re.compile(rb"[0-9a-fA-F]+ *(?:;[^\r\n]*)?\r\n")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]")


class Unusable(Exception):
    """One record gives no page. The message says why, in words that many records may share."""


def decoded(body: bytes, headers: StatusAndHeaders, limit: int) -> bytes:
    """Some crawlers decode the body and keep the headers, so a header counts only if the body bears it out."""
    length = headers.get_header("Content-Length", "")
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = _dechunked(body) if _CHUNK_SIZE_LINE.match(body) else body
    elif re.fullmatch(r"[0-9]{1,18}", length) and len(body) < int(length) and b"</html" not in body[-200:].lower():
        raise Unusable(CUT_SHORT)
    for coding in reversed(headers.get_header("Content-Encoding", "").lower().split(",")):
        if not _MARKUP.match(body):
            body = _decompressed(body, coding.strip(), limit)
    return body


def _dechunked(body: bytes) -> bytes:
    try:
        return bytes(ChunkedDataReader(io.BytesIO(body), raise_exceptions=True).read())
    except ChunkedDataException:
        raise Unusable(CUT_SHORT) from None


def _decompressed(body: bytes, coding: str, limit: int) -> bytes:
    try:
        if coding == "br":
            unpacker = brotli.Decompressor()
            data, is_whole = unpacker.process(body, output_buffer_limit=limit + 1), unpacker.is_finished()
        elif coding == "zstd":
            unpacker = zstd.ZstdDecompressor()
            data, is_whole = unpacker.decompress(body, limit + 1), unpacker.eof
        elif coding == "deflate" or (coding.endswith("gzip") and body.startswith(GZIP_MAGIC)):
            has_header = body.startswith((GZIP_MAGIC, b"\x78"))  # servers send deflate with zlib's and without
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
            data, is_whole = unpacker.decompress(body, limit + 1), unpacker.eof
        else:
            return body
    except (brotli.error, zstd.ZstdError, zlib.error):
        raise Unusable("its compressed body is damaged") from None
    if len(data) > limit:
        raise Unusable(TOO_LARGE)
    if not is_whole:
        raise Unusable(CUT_SHORT)
    return bytes(data)
