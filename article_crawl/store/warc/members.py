"""The gzip members that hold WARC records, and the checkpoints among them.

The first member written after each sync is a checkpoint: an extra field in its gzip header, which readers skip,
says that everything before it is on disk. Repair then has only the last group of records to verify.
"""

import hashlib
import os
from typing import BinaryIO

from isal import isal_zlib

from article_crawl.core.compression import GZIP_WBITS

_LEVEL = 2  # ISA-L: a tenth of the time of zlib's default level, for 15% more bytes
_PLAIN_HEADER_SIZE = 10
# Magic, deflate, FEXTRA, no time, unknown system; then 12 extra bytes: the subfield "AC", with a tag of 8.
_CHECKPOINT_PREFIX = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff" + b"\x0c\0AC\x08\0"
_TAG_SIZE = 8
_SEARCH_SIZE = 2**20


def compress(record: bytes) -> bytes:
    return isal_zlib.compress(record, _LEVEL, GZIP_WBITS)


def as_checkpoint(member: bytes, file_name: str, offset: int) -> bytes:
    return _checkpoint_header(file_name, offset) + member[_PLAIN_HEADER_SIZE:]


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
    # Deflate stores incompressible data as it is, so a crawled file could pose as a checkpoint. The tag prevents
    # that, as it depends on the file's random name.
    return _CHECKPOINT_PREFIX + hashlib.blake2b(os.fsencode(f"{file_name} {offset}"), digest_size=_TAG_SIZE).digest()
