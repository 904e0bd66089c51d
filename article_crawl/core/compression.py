"""Undoes gzip: leniently for the bodies that servers send, and strictly for files."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from isal import isal_zlib

GZIP_MAGIC = b"\x1f\x8b"
MAX_GZIP_LAYERS = 3  # some servers compress a .gz file again
GZIP_WBITS = 31  # selects the gzip format in zlib's functions

_PIECE = 2**16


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
    """One layer. ISA-L is three times as fast, but gives nothing of damaged data, which the gzip module then reads."""
    quick = isal_zlib.decompressobj(GZIP_WBITS)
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


def read_member(file: BinaryIO) -> Iterator[bytes]:
    """The content of the gzip member at the file's position, in pieces. Leaves the file at the member's end.

    Raises ValueError if the member is cut or damaged. Unlike the gzip module, it holds the last piece back until the
    checksum is verified, so a damaged member never looks whole.
    """
    member, held = zlib.decompressobj(GZIP_WBITS), b""
    while not member.eof:
        data = member.unconsumed_tail or file.read(_PIECE)
        try:
            piece = member.decompress(data, _PIECE)
        except zlib.error:
            raise ValueError("its compressed data is damaged") from None
        if piece:
            yield held
            held = piece
        elif not (data or member.eof):
            yield held
            raise ValueError("the file ends too soon")
    file.seek(-len(member.unused_data), os.SEEK_CUR)
    yield held
