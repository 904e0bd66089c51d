"""Undoes gzip within a limit, as far as the data is readable."""

import gzip
import io
import zlib
from contextlib import suppress
from typing import NamedTuple

from isal import isal_zlib

GZIP_MAGIC = b"\x1f\x8b"
MAX_GZIP_LAYERS = 3  # some servers compress a .gz file again

_GZIP = 31  # the `wbits` that selects the gzip format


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
