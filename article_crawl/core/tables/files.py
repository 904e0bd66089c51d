"""Opens a table as people really save it: any common text encoding, or an Excel workbook."""

import codecs
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path

import charset_normalizer

from article_crawl.core.errors import InputError, MissingLibrary

HEAD_SIZE = 65_536
MAX_LINE_LENGTH = 1_000_000

_WINDOWS_ENCODINGS = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030"]
_BINARY = re.compile(r"\A%PDF-|[\x00-\x08\x0e-\x19]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@contextmanager
def opened(path: str | Path) -> Iterator[io.BufferedReader]:
    try:
        file: io.BufferedReader = io.BufferedReader(io.FileIO(Path(path).expanduser()), HEAD_SIZE)
        with file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {(error.strerror or str(error)).lower()}.") from None


def read_lines(path: str | Path) -> Iterator[str]:
    with opened(path) as file:
        yield from text_lines(file, str(path))


def text_lines(file: io.BufferedReader, name: str) -> Iterator[str]:
    """Yield decoded lines. Each line that is not UTF-8 is read in a Windows encoding, as joined files mix them."""
    head = file.peek(HEAD_SIZE)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Office file; save it as .xlsx or .csv.")
    encoding = _unicode_encoding(head)
    if _BINARY.search(head.decode(encoding, "replace")):
        raise InputError(f"{name} is a binary file; save it as text, .csv or .xlsx.")
    windows_encoding = None
    with io.TextIOWrapper(file, encoding, "surrogateescape" if encoding == "utf-8" else "replace") as text:
        while line := text.readline(MAX_LINE_LENGTH + 1):
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(f"{name} has a line longer than {MAX_LINE_LENGTH:,} characters.")
            if _STRAY_BYTE.search(line):
                raw = line.encode("utf-8", "surrogateescape")
                windows_encoding = windows_encoding or _windows_encoding(head + raw)
                line = raw.decode(windows_encoding, "replace")
            yield line.lstrip("\ufeff").replace("\x1a", "")  # DOS tools end a file with Ctrl-Z


def _unicode_encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if re.match(rb"(?:[^\0]\0){3}", head):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[^\0]){3}", head) else "utf-8"


def _windows_encoding(sample: bytes) -> str:
    # A detector guesses wildly from a few accents, so ask it only about whole words in another script.
    words = re.findall(rb"[\x80-\xff]{4,}", sample)
    if not words:
        return "cp1252"
    guess = charset_normalizer.from_bytes(b" ".join(words), cp_isolation=_WINDOWS_ENCODINGS).best()
    return guess.encoding if guess else "cp1252"


def workbook_sheets(file: io.BufferedReader, name: str) -> Iterator[Iterator[list[str]]]:
    """Yield the rows of each visible sheet."""
    try:
        import openpyxl
    except ImportError:
        raise MissingLibrary(f"Reading {name}", "openpyxl") from None

    def rows(sheet: "openpyxl.worksheet.worksheet.Worksheet") -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some writers state a wrong size
        try:
            for row in sheet.iter_rows(values_only=True):
                yield [_cell_text(value) for value in row]
        except Exception as error:
            raise _unreadable(name) from error

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise _unreadable(name) from error
    yield from (rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible")


def _unreadable(name: str) -> InputError:
    return InputError(f"{name} is not a readable Excel workbook; save it as .xlsx or .csv.")


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return "" if value is None else str(value)
