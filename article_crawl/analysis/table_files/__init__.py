"""Streams rows into a JSON Lines, CSV, xlsx or Parquet file. It knows nothing of the store.

The xlsx and Parquet writers need optional libraries, so they are imported only when used.
"""

import codecs
import csv
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from article_crawl.analysis.cells import BYTE_ORDER_MARK, cell_text
from article_crawl.analysis.files import replacing
from article_crawl.core.errors import InputError, MissingLibrary

SUFFIXES = (".jsonl", ".csv", ".xlsx", ".parquet")
_LIBRARIES = {".xlsx": "xlsxwriter", ".parquet": "pyarrow"}
Rows = Iterable[Mapping[str, Any]]


def available_suffixes() -> list[str]:
    return [suffix for suffix in SUFFIXES if suffix not in _LIBRARIES or find_spec(_LIBRARIES[suffix])]


def check_table_name(path: Path) -> None:
    """Lets a caller refuse the name before any long work."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path} must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}.")
    if suffix not in available_suffixes():
        raise MissingLibrary(f"Writing {suffix}", _LIBRARIES[suffix])


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> int:
    """Returns the number of rows. Each has every column, as a JSON value; its other keys are left out."""
    check_table_name(path)
    with replacing(path) as file:
        return write_rows(file, path.suffix.lower(), columns, rows)


def write_rows(
    file: BinaryIO, suffix: str, columns: Sequence[str], rows: Rows, check: Callable[[], None] = lambda: None
) -> int:
    """`check` may raise to end the work that a workbook needs after its last row."""
    if suffix == ".jsonl":
        return _write_json_lines(file, columns, rows)
    if suffix == ".csv":
        return _write_csv(file, columns, rows)
    if suffix == ".xlsx":
        from article_crawl.analysis.table_files.xlsx import write_xlsx

        return write_xlsx(file, columns, rows, check)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool holds on to freed memory
    from article_crawl.analysis.table_files.parquet import write_parquet

    return write_parquet(file, columns, rows)


def _write_json_lines(file: BinaryIO, columns: Sequence[str], rows: Rows) -> int:
    count, names = 0, list(columns)
    for row in rows:
        chosen = row if list(row) == names else {name: row[name] for name in names}
        file.write(orjson.dumps(chosen, option=orjson.OPT_APPEND_NEWLINE))
        count += 1
    return count


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Rows) -> int:
    file.write(BYTE_ORDER_MARK.encode())
    table = csv.writer(codecs.getwriter("utf-8")(file))
    table.writerow(map(cell_text, columns))
    count = 0
    for row in rows:
        table.writerow([cell_text(row[name]) for name in columns])
        count += 1
    return count
