"""Undoes the chunking and compression of an archived HTTP body."""

import io
import re

from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders

from article_crawl.download.codings import CutShort, Damaged, TooLarge, decompressed, ends_like_a_page

CUT_SHORT = "cut short by the crawler that saved it"
TOO_LARGE = "larger than DOWNLOAD_MAXSIZE"
_CHUNK_SIZE_LINE = re.compile(rb"[0-9a-fA-F]+ *(?:;[^\r\n]*)?\r\n")


class Unusable(Exception):
    """One record gives no page. The message says why, in words that many records may share."""


def decoded(body: bytes, headers: StatusAndHeaders, limit: int) -> bytes:
    """Some crawlers decode the body and keep the headers, so a header counts only if the body bears it out."""
    length = headers.get_header("Content-Length", "")
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = _dechunked(body) if _CHUNK_SIZE_LINE.match(body) else body
    elif re.fullmatch(r"[0-9]{1,18}", length) and len(body) < int(length) and not ends_like_a_page(body):
        raise Unusable(CUT_SHORT)
    try:
        return decompressed(body, headers.get_header("Content-Encoding", ""), limit)
    except CutShort:
        raise Unusable(CUT_SHORT) from None
    except Damaged:
        raise Unusable("its compressed body is damaged") from None
    except TooLarge:
        raise Unusable(TOO_LARGE) from None


def _dechunked(body: bytes) -> bytes:
    try:
        return bytes(ChunkedDataReader(io.BytesIO(body), raise_exceptions=True).read())
    except ChunkedDataException:
        raise Unusable(CUT_SHORT) from None
