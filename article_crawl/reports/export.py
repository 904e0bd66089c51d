"""Streams the collection, or a part of it, into a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from article_crawl.errors import InputError
from article_crawl.records import RECORD_KEYS
from article_crawl.reports.selection import Selection, selected_records
from article_crawl.reports.sitemaps import write_sitemap
from article_crawl.reports.table_files import SUFFIXES, write_table
from article_crawl.store import Store


@dataclass(frozen=True, slots=True)
class Exported:
    count: int
    noun: str
    files: list[Path]
    warning: str | None = None


def export(
    store: Store,
    target: Path,
    selection: Selection,
    *,
    fields: Sequence[str] = RECORD_KEYS,
    base_url: str | None = None,
) -> Exported:
    suffix = target.suffix.lower()
    if suffix in (".txt", ".xml"):
        if selection != Selection(all_pages=selection.all_pages) or fields != RECORD_KEYS:
            raise InputError(
                f"A sitemap always lists every live page, so filters and --fields need one of {', '.join(SUFFIXES)}."
            )
        count, files = write_sitemap(store.pages.live_urls(), target, base_url)
        return Exported(count, "URL", files)
    if suffix not in SUFFIXES:
        raise InputError(f"{target} must end in {', '.join(SUFFIXES)}, or in .txt or .xml for a sitemap.")
    written = write_table(target, fields, selected_records(store, selection))
    return Exported(written.count, "page" if selection.all_pages else "article", [target], written.warning)


def parse_fields(text: str) -> tuple[str, ...]:
    fields = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    for field in fields or [text]:
        if field not in RECORD_KEYS:
            raise InputError(f"There is no field {field!r}; choose from {', '.join(RECORD_KEYS)}.")
    return fields
