"""Writes URLs as a sitemap, split at the protocol's limits."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, urljoin
from xml.sax.saxutils import escape

from article_crawl.analysis.files import replacing

MOST_URLS = 50_000
LONGEST_URL = 2047
MOST_BYTES = 50 * 1024 * 1024
_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
_QUOTES = {"'": "&apos;", '"': "&quot;"}


def write_sitemap(urls: Iterable[str], target: Path, base_url: str | None) -> tuple[int, list[Path]]:
    """Past the limits, text goes on in NAME-2.txt, and XML becomes an index of NAME-1.xml, NAME-2.xml and so on."""
    is_xml = target.suffix.lower() == ".xml"
    opening, closing = (_OPENING.format("urlset"), "</urlset>\n") if is_xml else ("", "")
    total, files = 0, []
    with ExitStack() as drafts:  # nothing is replaced until every part is written

        def write(path: Path, text: str) -> None:
            drafts.enter_context(replacing(path)).write(text.encode())
            files.append(path)

        for number, (part, is_last) in enumerate(_parts(urls, is_xml, MOST_BYTES - len(opening + closing)), 1):
            is_target = number == 1 and (is_last or not is_xml)
            write(
                target if is_target else _numbered(target, number),
                opening + "".join(line for _, line in part) + closing,
            )
            total += len(part)
            base_url = base_url or (urljoin(part[0][0], "/") if part else None)
        if target not in files:
            entries = [_entry("sitemap", f"{str(base_url).rstrip('/')}/{quote(file.name)}") for file in files]
            write(target, _OPENING.format("sitemapindex") + "".join(entries) + "</sitemapindex>\n")
    return total, files


def _parts(urls: Iterable[str], is_xml: bool, room: int) -> Iterator[tuple[list[tuple[str, str]], bool]]:
    part: list[tuple[str, str]] = []
    size = 0
    for url in urls:
        if len(url) > LONGEST_URL:
            continue
        line = _entry("url", url) if is_xml else url + "\n"
        if len(part) == MOST_URLS or size + len(line) > room:
            yield part, False
            part, size = [], 0
        part.append((url, line))
        size += len(line)
    yield part, True


def _entry(tag: str, url: str) -> str:
    return f"<{tag}><loc>{escape(url, _QUOTES)}</loc></{tag}>\n"


def _numbered(target: Path, number: int) -> Path:
    return target.with_name(f"{target.stem}-{number}{target.suffix}")
