"""Hashes that are the same for all copies of a wall, whatever request id, time or address each of them shows."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote

from article_crawl.core.promises import name_in
from article_crawl.core.records import Document
from article_crawl.core.similarity import fingerprint
from article_crawl.core.urls import split_url
from article_crawl.store.documents import Stored

PROSE = 200  # characters; a text this long is a page's own, whatever its title
LONG = 1500  # no wall is that long and also about the story's title
COMPARED = 3000
_TOKEN = re.compile(r"(?<![!-~])[!-.:-~]*+[/0-9][!-~]*")  # with a digit or a slash
_IS_VOLATILE = re.compile(
    r"\d{6}|\d:\d\d|\d\.\d+\.\d+\.|[a-z]\d+[a-z]|\d[a-z]+\d|^/|[a-z]/|/[a-z]|%\w\w|#\d", re.IGNORECASE
).search
_IS_ID = re.compile(r"[a-z]\d+[a-z]|\d[a-z]+\d|^/|://", re.IGNORECASE).search
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
FEW_NUMBERS = 4  # a wall may count its queue or its requests, while a table of results has more


def steady(text: str, path: str) -> str:
    """Without ids, times, and echoes of the URL that was asked for."""
    name = name_in(path)
    text = text[:COMPARED].replace(name, "") if len(name) >= 8 else text[:COMPARED]
    return _TOKEN.sub(lambda token: "" if _IS_VOLATILE(token[0]) else token[0], text)


def of_page(path: str, document: Document | Stored, links: Iterable[str]) -> int:
    """Of a page with no story's head. Lists differ by their links, and a wall's title may echo the URL."""
    text, title = steady(document.text, path), steady(document.title or "", path)
    numberless, numbers = _NUMBER.subn("", text)
    text = " ".join((numberless if numbers <= FEW_NUMBERS else text).split())
    if document.is_article:
        return fingerprint(text) if len(text) >= PROSE else fingerprint(title, text)
    name = name_in(path)
    targets = {url.partition("?")[0] for url in links if not name or name not in unquote(split_url(url)[2]).split("/")}
    return fingerprint(title, text, *sorted(targets))


def of_body(document: Document) -> int:
    """Of a page with a story's own head. Its numbers count, as they may be all that its text has to say."""
    text = without_title(document)
    if len(text) <= LONG:
        text = _TOKEN.sub(lambda token: "" if _IS_ID(token[0]) else token[0], text)
    return fingerprint("body", text)


def without_title(document: Document | Stored) -> str:
    """The start of the text. A notice may quote the title."""
    start = document.text[:COMPARED]
    return start.replace(document.title, "") if document.title else start


def of_cut(path: str, added_lines: Iterable[str]) -> int:
    """Of a text that breaks off early, by what stands in place of the rest."""
    return fingerprint("cut", steady(" ".join(added_lines), path))


def target_of(source_path: str, url: str) -> str:
    """Where a redirect leads, without the parameters that say where it came from."""
    address, _, query = url.partition("?")
    source = unquote(source_path.partition("?")[0] if len(source_path.partition("?")[0]) > 1 else source_path)
    kept = [f"{key}={value}" for key, value in parse_qsl(query) if source not in unquote(value)]
    return f"{address}?{'&'.join(kept)}" if kept else address
