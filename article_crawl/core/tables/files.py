"""Opens a table as people really save it: any common text encoding, or an Excel workbook."""

import io
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from pathlib import Path

from w3lib.encoding import read_bom

from article_crawl.core.errors import InputError, MissingLibrary
from article_crawl.core.text import decode

HEAD_SIZE = 65_536
BATCH_SIZE = 500_000
MAX_LINE_LENGTH = 1_000_000
# Of a file that is kept in memory whole, such as rules or an INI file.
MOST_LINES = 200_000
MOST_CHARACTERS = 20_000_000
LARGEST_WORKBOOK_INDEX = 256 * 2**20  # its texts and styles, which openpyxl loads at once

_BINARY = re.compile(r"\A%PDF-|[\x00-\x08\x0e-\x19]")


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
        yield from bounded(text_lines(file, str(path)), str(path))


def bounded(lines: Iterable[str], name: str) -> Iterator[str]:
    characters = 0
    for number, line in enumerate(lines, 1):
        characters += len(line)
        if number > MOST_LINES:
            raise InputError(f"{name} has more than {MOST_LINES:,} lines, the most that such a file can have.")
        if characters > MOST_CHARACTERS:
            raise InputError(
                f"{name} has more than {MOST_CHARACTERS:,} characters, the most that such a file can have."
            )
        yield line


def surely_has_more_lines(file: io.BufferedReader, most: int) -> bool:
    """A quick look, which leaves out line breaks within quotes. False for a pipe, which can be read only once."""
    if not file.seekable() or os.fstat(file.fileno()).st_size <= most or b"\0" in file.peek(HEAD_SIZE):
        return False
    lines = is_quoted = 0
    while lines <= most and (batch := file.read(BATCH_SIZE)):
        parts = batch.split(b'"')
        lines += b"".join(parts[is_quoted::2]).count(b"\n")
        is_quoted = (is_quoted + len(parts) - 1) % 2
    file.seek(0)
    return lines > most


def text_lines(file: io.BufferedReader, name: str) -> Iterator[str]:
    """Yield decoded lines. A list may be huge, so it is decoded in batches of whole lines."""
    head = file.peek(HEAD_SIZE)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Office file; save it as .xlsx or .csv.")
    if _BINARY.search(decode(head)):
        raise InputError(f"{name} is a binary file, or in an unusual encoding; save it as UTF-8 text, .csv or .xlsx.")
    # A byte order mark holds for every batch. Without one, Latin-1 finds the ends of lines and keeps the bytes.
    marked, _ = read_bom(head)
    with io.TextIOWrapper(file, marked or "latin-1", "replace") as stream:
        # A character takes up to four bytes, so a line that is cut here is refused below.
        while batch := stream.read(BATCH_SIZE) + stream.readline(4 * MAX_LINE_LENGTH + 4):
            for line in io.StringIO(batch if marked else decode(batch.encode("latin-1"))):
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{name} has a line longer than {MAX_LINE_LENGTH:,} characters.")
                yield line.lstrip("\ufeff").replace("\x1a", "")  # DOS tools end a file with Ctrl-Z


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
        parts = [part for part in zipfile.ZipFile(file).infolist() if part.filename.endswith(".xml")]
        if sum(part.file_size for part in parts if "worksheets/" not in part.filename) > LARGEST_WORKBOOK_INDEX:
            raise InputError(f"{name} unpacks to more than {LARGEST_WORKBOOK_INDEX >> 20} MB of text; save it as .csv.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise _unreadable(name) from error
    yield from (rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible")


def _unreadable(name: str) -> InputError:
    return InputError(f"{name} is not a readable Excel workbook; save it as .xlsx or .csv.")


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return "" if value is None else str(value)
