"""Streams the collection into a file."""

import codecs
import csv
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import orjson

from article_crawl.errors import InputError
from article_crawl.records import RECORD_KEYS, Record
from article_crawl.reports.cells import BYTE_ORDER_MARK, cell_text
from article_crawl.reports.files import replacing
from article_crawl.reports.sitemaps import write_sitemap
from article_crawl.store import Store


@dataclass(frozen=True, slots=True)
class Exported:
    count: int
    noun: str
    files: list[Path]


def export(
    store: Store,
    target: Path,
    *,
    all_pages: bool = False,
    changed_since: float | None = None,
    base_url: str | None = None,
) -> Exported:
    suffix = target.suffix.lower()
    if suffix in (".txt", ".xml"):
        if changed_since is not None:
            raise InputError("A sitemap always lists every live page, so --changed-since needs .jsonl or .csv.")
        count, files = write_sitemap(store.pages.live_urls(), target, base_url)
        return Exported(count, "URL", files)
    if suffix not in _WRITERS:
        raise InputError(f"{target} must end in {', '.join(_WRITERS)}, or in .txt or .xml for a sitemap.")
    with replacing(target) as file:
        count = _WRITERS[suffix](
            store.documents.records(all_pages, -math.inf if changed_since is None else changed_since), file
        )
    return Exported(count, "page" if all_pages else "article", [target])


def _write_json_lines(records: Iterable[Record], file: BinaryIO) -> int:
    count = 0
    for record in records:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
        file.write(line)
        count += 1
    return count


def _write_csv(records: Iterable[Record], file: BinaryIO) -> int:
    file.write(BYTE_ORDER_MARK.encode())
    table = csv.writer(codecs.getwriter("utf-8")(file))
    table.writerow(RECORD_KEYS)
    count = 0
    for record in records:
        table.writerow([cell_text(record[key]) for key in RECORD_KEYS])
        count += 1
    return count


_WRITERS: dict[str, Callable[[Iterable[Record], BinaryIO], int]] = {".jsonl": _write_json_lines, ".csv": _write_csv}
