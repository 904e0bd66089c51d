"""Streams the collection, or a part of it, into a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from article_crawl.analysis.selection import Selection, selected_records
from article_crawl.analysis.sitemaps import write_sitemap
from article_crawl.analysis.table_files import SUFFIXES, write_table
from article_crawl.core.errors import InputError
from article_crawl.core.records import RECORD_KEYS
from article_crawl.core.urls import site_name, split_url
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
        if selection != Selection(all_pages=selection.all_pages, sites=selection.sites) or fields != RECORD_KEYS:
            raise InputError(f"A sitemap takes only --site; other filters and --fields need {', '.join(SUFFIXES)}.")
        return _export_sitemap(store.pages.live_urls(), selection.sites, target, base_url)
    if suffix not in SUFFIXES:
        raise InputError(f"{target} must end in {', '.join(SUFFIXES)}, or in .txt or .xml for a sitemap.")
    written = write_table(target, fields, selected_records(store, selection))
    return Exported(written.count, "page" if selection.all_pages else "article", [target], written.warning)


def _export_sitemap(urls: Iterable[str], sites: Sequence[str], target: Path, base_url: str | None) -> Exported:
    hosts: set[str] = set()

    def chosen() -> Iterator[str]:
        for url in urls:
            host = split_url(url)[1]
            if not sites or site_name(host) in sites:
                hosts.add(host)
                yield url
        if sites and not hosts:
            raise InputError(
                f"The collection has no live page of {', '.join(sites)}; article-crawl status lists sites."
            )

    count, files = write_sitemap(chosen(), target, base_url)
    warning = f"The URLs are on {len(hosts):,} hosts, and search engines take one in a sitemap; choose it with --site."
    return Exported(count, "URL", files, warning if len(hosts) > 1 else None)


def parse_fields(text: str) -> tuple[str, ...]:
    fields = tuple(dict.fromkeys(text.lower().replace(",", " ").split()))
    for field in fields or [text]:
        if field not in RECORD_KEYS:
            raise InputError(f"There is no field {field!r}; choose from {', '.join(RECORD_KEYS)}.")
    return fields
