"""Finds the files to ingest, tells their kind by their content, and unpacks them."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from article_crawl.core.compression import GZIP_MAGIC, read_member
from article_crawl.core.errors import InputError

Kind = Literal["warc", "tweets"]
_CHUNK = 2**16
_TWEET_LINE = re.compile(r'^\s*\{.*"(?:id|data|meta|errors)"\s*:', re.MULTILINE)


class Damage(Exception):
    """A file cannot be read any further."""


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    kind: Kind


def find_inputs(names: Sequence[str]) -> tuple[list[Input], list[Path]]:
    """Also returns the files of other kinds that the folders hold. A named file must be usable."""
    inputs, others = [], []
    for path in (Path(name).expanduser() for name in names):
        try:
            if path.is_dir():
                kinds = {file: _kind_of(file) for file in sorted(path.rglob("*")) if file.is_file()}
                if not any(kinds.values()):
                    raise InputError(f"The folder {path} holds no WARC file and no tweets.")
                inputs += [Input(file, kind) for file, kind in kinds.items() if kind]
                others += [file for file, kind in kinds.items() if not kind]
            elif path.exists() and not path.is_file():
                raise InputError(f"{path} is a pipe or a device; save its content in a file first.")
            elif kind := _kind_of(path):
                inputs.append(Input(path, kind))
            elif path.stat().st_size == 0:
                raise InputError(f"{path} is empty.")
            else:
                raise InputError(f"{path} is neither a WARC file nor tweets in JSON Lines, plain or gzipped.")
        except OSError as error:
            raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    return inputs, others


@contextmanager
def unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """Reading raises Damage, but only once all that is intact has been read."""
    with path.open("rb") as file:
        yield io.BufferedReader(_Chunks(_gunzip(file)), _CHUNK) if file.peek(2).startswith(GZIP_MAGIC) else file


def encoding_of(head: bytes) -> str:
    """PowerShell redirects a program's output as UTF-16."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def _kind_of(path: Path) -> Kind | None:
    head = b""
    with unpacked(path) as file, suppress(Damage):
        while len(head) < _CHUNK and (more := file.read1(_CHUNK)):
            head += more
    if head.lstrip().startswith(b"WARC/"):
        return "warc"
    return "tweets" if _TWEET_LINE.search(head.decode(encoding_of(head), "replace")) else None


def _gunzip(file: io.BufferedReader) -> Iterator[bytes]:
    try:
        while ahead := file.peek():
            if padding := len(ahead) - len(ahead.lstrip(b"\0")):  # zeros may follow a member
                file.read(padding)
            else:
                yield from read_member(file)
    except ValueError as error:
        raise Damage(str(error)) from None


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
