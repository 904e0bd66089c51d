"""Writes an Excel workbook, a row at a time."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from article_crawl.analysis.cells import Cutter, joined
from article_crawl.core.errors import InputError

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_xlsx(file: BinaryIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], cutter: Cutter) -> int:
    if len(columns) > SHEET_COLUMNS:
        raise InputError(f"A sheet holds {SHEET_COLUMNS:,} columns, and this table has {len(columns):,}; use .csv.")
    # The sheets wait uncompressed beside the target, as the system's temporary folder may be held in memory.
    beside = Path(file.name).parent if hasattr(file, "name") else None
    with TemporaryDirectory(prefix=".", suffix=".tmp", dir=beside) as drafts:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": drafts})
        sheet, count = _add_sheet(book, columns), 0
        for row in rows:
            line = count % (SHEET_ROWS - 1) + 1
            if line == 1 and count:
                sheet = _add_sheet(book, columns)
            for column, name in enumerate(columns):
                value = row[name]
                if isinstance(value, bool):
                    sheet.write_boolean(line, column, value)
                elif isinstance(value, int | float):
                    sheet.write_number(line, column, value)
                elif value:
                    _write_text(sheet, line, column, cutter.fit(joined(value)))
            count += 1
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
    return count


def _add_sheet(book: Workbook, columns: Sequence[str]) -> Worksheet:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 20)
    for column, name in enumerate(columns):
        _write_text(sheet, 0, column, name)
    return sheet


def _write_text(sheet: Worksheet, line: int, column: int, text: str) -> None:
    text = _NOT_IN_XML.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML, and not escape it
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, column, text)
