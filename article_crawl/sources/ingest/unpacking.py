"""Undoes the gzip or Zstandard of a file, as a stream."""

import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, BinaryIO, cast

from article_crawl.core.compression import GZIP_MAGIC, read_member

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 2**16
# Pages and tweets shrink to a tenth or so. A small file may unpack to GRACE bytes whatever its ratio.
HIGHEST_RATIO = 200
GRACE = 2**28  # a crawler may have saved a huge blank file
TEXT_GRACE = 2**20  # for tweets and records, which are slower to read
BOMB = f"it unpacks to more than {HIGHEST_RATIO} times its size, as a compression bomb does; if you trust it, unpack it"
LARGEST_DICTIONARY = 2**25
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"


class Damage(Exception):
    """A file cannot be read any further."""


def unpack(file: IO[bytes], size: int, grace: int = GRACE) -> io.BufferedReader:
    """`size` is what it takes on disk. Reading raises Damage, but only once all that is intact has been read."""
    return io.BufferedReader(_Chunks(_pieces(_Source(file), size, grace)), CHUNK)


class _Source:
    """Takes back what was read too far. A zip's member would seek by reading again from its start."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._buffer = b""
        self._position = 0
        self.taken = 0  # from the file

    def peek(self, size: int) -> bytes:
        if (lacking := size - len(self._buffer) + self._position) > 0:
            self._buffer, self._position = self._buffer[self._position :] + (more := self._file.read(lacking)), 0
            self.taken += len(more)
        return self._buffer[self._position : self._position + size]

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_CUR) -> None:
        """Only back into the last read."""
        self._position += offset


def _pieces(source: _Source, size: int, grace: int) -> Iterator[bytes]:
    try:
        magic, done = source.peek(4), 0
        is_zstd = magic in (_ZSTD_MAGIC, _DICTIONARY_FRAME)
        plain = iter(lambda: source.read(CHUNK), b"")
        for piece in _gunzip(source) if magic.startswith(GZIP_MAGIC) else _unzstd(source) if is_zstd else plain:
            if (done := done + len(piece)) > grace + HIGHEST_RATIO * min(source.taken, size):
                raise Damage(BOMB)
            yield piece
    except (zipfile.BadZipFile, zlib.error, zstd.ZstdError):
        raise Damage("its compressed data is damaged") from None
    except EOFError:
        raise Damage("the file ends too soon") from None
    except ValueError as error:
        raise Damage(str(error)) from None


def _gunzip(source: _Source) -> Iterator[bytes]:
    while ahead := source.peek(CHUNK):
        if padding := len(ahead) - len(ahead.lstrip(b"\0")):  # zeros may follow a member
            source.read(padding)
        else:
            yield from read_member(cast(BinaryIO, source))


def _unzstd(source: _Source) -> Iterator[bytes]:
    dictionary = None
    while magic := source.peek(4):
        if magic == _DICTIONARY_FRAME:  # in files that were joined, each brings its own
            dictionary = _read_dictionary(source)
        else:
            yield from _read_frame(source, dictionary)


def _read_dictionary(source: _Source) -> zstd.ZstdDict:
    length = int.from_bytes(source.read(8)[4:], "little")
    data = source.read(min(length, LARGEST_DICTIONARY + 1))
    if data.startswith(_ZSTD_MAGIC):
        data = zstd.ZstdDecompressor().decompress(data, LARGEST_DICTIONARY + 1)
    if len(data) > LARGEST_DICTIONARY:
        raise Damage(f"its dictionary is larger than {LARGEST_DICTIONARY >> 20} MB")
    try:
        return zstd.ZstdDict(data)
    except ValueError:
        raise Damage("its dictionary is damaged") from None


def _read_frame(source: _Source, dictionary: zstd.ZstdDict | None) -> Iterator[bytes]:
    """The last piece is held back until the checksum is verified, so a damaged frame never looks whole."""
    frame, held = zstd.ZstdDecompressor(dictionary), b""
    while not frame.eof:
        data = b""
        if frame.needs_input and not (data := source.read(CHUNK)):
            yield held
            raise EOFError
        if piece := frame.decompress(data, CHUNK):
            yield held
            held = piece
    source.seek(-len(frame.unused_data))
    yield held


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._rest or next(self._chunks, b"")
        size = min(len(data), len(buffer))
        buffer[:size], self._rest = data[:size], data[size:]
        return size
