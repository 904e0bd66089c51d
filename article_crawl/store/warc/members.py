"""The gzip members that hold WARC records, and the checkpoints among them.

The first member written after each sync is a checkpoint: an extra field in its gzip header, which readers skip,
says that everything before it is on disk. Repair then has only the last group of records to verify.
"""

import hashlib
import os
from typing import BinaryIO

from isal import isal_zlib

_LEVEL = 2  # ISA-L: a tenth of the time of zlib's default level, for 15% more bytes
_GZIP = 31  # the `wbits` that selects the gzip format
_PLAIN_HEADER_SIZE = 10
# Magic, deflate, FEXTRA, no time, unknown system; then 12 extra bytes: the subfield "AC", with a tag of 8.
_CHECKPOINT_PREFIX = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff" + b"\x0c\0AC\x08\0"
_TAG_SIZE = 8
_READ_SIZE = 2**16
_SEARCH_SIZE = 2**20


def compress(record: bytes) -> bytes:
    return isal_zlib.compress(record, _LEVEL, _GZIP)


def as_checkpoint(member: bytes, file_name: str, offset: int) -> bytes:
    return _checkpoint_header(file_name, offset) + member[_PLAIN_HEADER_SIZE:]


def read_member(file: BinaryIO) -> bytes:
    """Decompress the member at the file's position and move past it. Raises ValueError unless it is whole."""
    decompressor = isal_zlib.decompressobj(_GZIP)
    pieces = []
    while not decompressor.eof:
        data = file.read(_READ_SIZE)
        if not data:
            raise ValueError("the file ends too soon")
        try:
            pieces.append(decompressor.decompress(data))
        except isal_zlib.error as error:  # type: ignore[misc]  # its stub declares an instance
            raise ValueError("its compressed data is damaged") from error
    file.seek(-len(decompressor.unused_data), os.SEEK_CUR)
    return b"".join(pieces)


def last_checkpoint(file: BinaryIO, file_name: str) -> int:
    """The offset up to which the file is known to be whole."""
    for start in reversed(range(0, file.seek(0, os.SEEK_END), _SEARCH_SIZE)):
        file.seek(start)
        window = file.read(_SEARCH_SIZE + len(_CHECKPOINT_PREFIX) + _TAG_SIZE)
        position = len(window)
        while (position := window.rfind(_CHECKPOINT_PREFIX, 0, position)) >= 0:
            if window.startswith(_checkpoint_header(file_name, start + position), position):
                return start + position
    return 0


def _checkpoint_header(file_name: str, offset: int) -> bytes:
    # Incompressible bodies are stored as they are, so the tag must be one that a crawled file cannot hold.
    return _CHECKPOINT_PREFIX + hashlib.blake2b(os.fsencode(f"{file_name} {offset}"), digest_size=_TAG_SIZE).digest()
