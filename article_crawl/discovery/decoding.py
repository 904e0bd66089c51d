"""From the bytes that a server sent to text."""

import codecs
import gzip
import io
import re
import zlib
from contextlib import suppress
from typing import NamedTuple

import webencodings
from isal import isal_zlib

GZIP_MAGIC = b"\x1f\x8b"
MAX_GZIP_LAYERS = 3  # some servers compress a .gz file again

_GZIP = 31  # the `wbits` that selects the gzip format
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_ENCODING = re.compile(r"""<\?xml[^<>]{0,100}encoding\s*=\s*["']([\w.:-]+)""")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


class Unpacked(NamedTuple):
    data: bytes
    damaged: bool


def unpack(body: bytes, limit: int) -> Unpacked:
    """Undo gzip, if any, as far as it is readable. At most `limit` bytes are returned."""
    damaged = False
    for _ in range(MAX_GZIP_LAYERS):
        if not body.startswith(GZIP_MAGIC):
            break
        body, is_layer_damaged = gunzip(body, limit)
        damaged |= is_layer_damaged
    return Unpacked(body[:limit], damaged)


def gunzip(body: bytes, limit: int) -> Unpacked:
    """One layer. ISA-L takes a third of the time, but gives nothing of data that has a fault."""
    quick = isal_zlib.decompressobj(_GZIP)
    with suppress(isal_zlib.error):  # type: ignore[arg-type]  # its stub declares an instance
        data = quick.decompress(body, limit)
        if len(data) == limit or (quick.eof and GZIP_MAGIC not in quick.unused_data):
            return Unpacked(data, False)
    output, damaged = io.BytesIO(), False
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as source:
            while output.tell() < limit and (chunk := source.read1(8192)):
                output.write(chunk)
    except gzip.BadGzipFile:
        damaged = not output.tell()  # junk or a wrong checksum after the data leaves it whole
    except (EOFError, zlib.error):
        damaged = True
    return Unpacked(output.getvalue()[:limit], damaged)


def decode(data: bytes, content_type: str | None = None) -> str:
    """Decode by what the bytes show before what their labels claim. Stray bytes in UTF-8 become surrogates."""
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return codecs.utf_8_decode(data, "strict", False)[0]  # not final: a cut character is no error
    except UnicodeDecodeError:
        pass
    for label in (_DECLARED_ENCODING.search(data[:4096].decode("latin-1")), _CHARSET.search(content_type or "")):
        encoding = webencodings.lookup(label[1]) if label else None
        if encoding and not encoding.name.startswith(("utf-", "replacement")):
            return str(encoding.codec_info.decode(data, "replace")[0])
    return data.decode("utf-8", "surrogateescape")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in data[:8]]
    if zeros == [False, True] * 4:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False] * 4 else None
