"""The scope table, which lists the sources whose citations are wanted, and the source that a URL belongs to."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from article_crawl.analysis.citations import twitter
from article_crawl.analysis.citations.text import plain
from article_crawl.core.errors import InputError
from article_crawl.core.tables import Row, read_table
from article_crawl.core.urls import hostname, normalize, split_url, typed_url, without_login

MOST_SOURCES = 200_000  # rows; each worker process holds them all
_SOURCE_COLUMNS = ("source", "url", "domain")
_ALIAS_COLUMNS = ("text aliases", "text alias", "aliases")
_HANDLE_COLUMNS = ("twitter handle", "associated twitter handle", "twitter handles", "associated twitter handles")
_PUBLISHER_COLUMNS = ("associated publisher", "publisher")
_PLACEHOLDERS = ("", "-", "–", "—", "n/a", "#n/a", "none", "null", "nan")
_HANDLE = re.compile(rf"@?({twitter.NAME})")
_HANDLE_GAP = re.compile(r"[|,;\n]|[\s/]+(?=@)|\s+(?=\S*\.com/)")
_WWW = re.compile(r"www\d*\.(?=.*\.)")
_FRONT_PAGE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?|jsp)$")

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class UrlPrefix:
    """A site or a part of one, in lower case."""

    host: str  # with a port, if only that one is meant
    path: str = ""  # without a last slash
    query: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return self.host + self.path + ("?" + "&".join(sorted(self.query)) if self.query else "")


@dataclass(slots=True, eq=False)
class Source:
    key: str  # its URL prefix or handle, normalized
    written: str  # as the table has it, but without a login
    prefix: UrlPrefix | None = None
    name: str = ""
    publisher: str = ""
    tags: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    handles: list[str] = field(default_factory=list)


def read_scope(path: str | Path, warn: Warn) -> list[Source]:
    """Rows that name the same source are merged."""
    sources: dict[str, Source] = {}
    for row in read_table(path, _SOURCE_COLUMNS, most_rows=MOST_SOURCES):
        problems: list[str] = []
        try:
            source = _source(row, problems.append)
        except InputError as error:
            problems = [f"{error} The row is left out."]
        else:
            _merge(source, sources.setdefault(source.key, source))
        for problem in problems:
            warn(f"{path}, line {row.line}: {problem}")
    if not sources:
        raise InputError(f"{path} lists no source that can be used.")
    return list(sources.values())


def _merge(new: Source, known: Source) -> None:
    known.name = known.name or new.name
    known.publisher = known.publisher or new.publisher
    known.tags = list(dict.fromkeys(known.tags + new.tags))
    known.aliases = list(dict.fromkeys(known.aliases + new.aliases))
    known.handles = list(dict.fromkeys(known.handles + new.handles))


def _source(row: Row, warn: Warn) -> Source:
    if row.problem:
        raise InputError(row.problem)
    written, name = _first(row, _SOURCE_COLUMNS), _first(row, ["name"])
    aliases, handles = list(_aliases(row, warn)), list(_handles(row, warn))
    if not written:
        if not aliases and not handles:
            raise InputError("There is no source, alias or handle to look for.")
        written = name or (handles or aliases)[0]
        source = Source(written.lower(), written)
    elif written.startswith("@") or ("twitter" in _first(row, ["type"]).lower() and _HANDLE.fullmatch(written)):
        source = _account(_handle(written), written)
    else:
        source = _site_or_account(written)
    source.name, source.publisher = name, _first(row, _PUBLISHER_COLUMNS)
    source.tags, source.aliases = list(_items(row, ["tags"])), aliases
    source.handles += handles
    return source


def _account(handle: str, written: str) -> Source:
    return Source(handle, without_login(written), handles=[handle])


def _site_or_account(written: str) -> Source:
    url = _url(written)
    if handle := twitter.account_of(url):
        return _account(handle, written)
    _, host, target = split_url(url)
    if not ("." in host or ":" in host or hostname(host) == "localhost"):
        raise InputError(
            f"{without_login(written)[:100]!r} is neither a site, such as example.com, nor a handle, such as @example."
        )
    path, _, query = target.lower().partition("?")
    www = _WWW.match(host)
    path = _FRONT_PAGE.sub("", path).rstrip("/*")
    prefix = UrlPrefix(host[www.end() :] if www else host, path, frozenset(filter(None, query.split("&"))))
    return Source(str(prefix), without_login(written), prefix)


def _url(written: str) -> str:
    if "|" in written or len(written.split()) > 1:
        raise InputError(
            f"{without_login(written)[:100]!r} is not one URL or handle; give each source a row of its own."
        )
    return typed_url(written.removeprefix("*.").replace("/#!/", "/"))


def _handle(written: str) -> str:
    if match := _HANDLE.fullmatch(written):
        return f"@{match[1].lower()}"
    if "/" in written and (handle := twitter.account_of(_url(written))):
        return handle
    raise InputError(f"{without_login(written)[:100]!r} is not a Twitter handle.")


def _handles(row: Row, warn: Warn) -> Iterator[str]:
    for column in _HANDLE_COLUMNS:
        cell = row.cells.get(column, "").replace(".com/@", ".com/")
        for written in _filled(_HANDLE_GAP.split(cell)):
            try:
                yield _handle(written)
            except InputError as error:
                warn(f"{error} The rest of the row is used.")


def _aliases(row: Row, warn: Warn) -> Iterator[str]:
    for alias in _items(row, _ALIAS_COLUMNS):
        if any(map(str.isalnum, alias)):
            yield alias
        else:
            warn(f"The alias {alias[:100]!r} has no letter or digit. The rest of the row is used.")


def _first(row: Row, columns: Iterable[str]) -> str:
    return next(_filled(row.cells.get(column, "") for column in columns), "")


def _items(row: Row, columns: Iterable[str]) -> Iterator[str]:
    return _filled(item for column in columns for item in re.split(r"[|\n]", row.cells.get(column, "")))


def _filled(cells: Iterable[str]) -> Iterator[str]:
    for cell in cells:
        text = " ".join(plain(cell).split())
        if text.startswith("'@"):  # how a spreadsheet is told that a handle is no formula
            text = text[1:]
        if text.lower() not in _PLACEHOLDERS:
            yield text


class SourceIndex:
    """Looks up the source that a URL belongs to."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._by_host: dict[str, dict[str, list[tuple[UrlPrefix, Source]]]] = {}  # then by path
        entries = [(source.prefix, source) for source in sources if source.prefix]
        for prefix, source in sorted(entries, key=lambda entry: -len(entry[0].query)):
            self._by_host.setdefault(prefix.host, {}).setdefault(prefix.path, []).append((prefix, source))
        self._deepest = max((prefix.path.count("/") for prefix, _ in entries), default=0)
        self._hosts_above = lru_cache(maxsize=10_000)(self._listed_hosts)

    def has_host(self, host: str) -> bool:
        return bool(self._listed_hosts(host))

    def source_at(self, host: str, target: str) -> Source | None:
        """The most specific source: the longest host, and then the longest path."""
        for listed in self._hosts_above(host):
            if source := self._on_host(self._by_host[listed], target):
                return source
        return None

    def is_same_outlet(self, one: Source, other: Source) -> bool:
        """The parts of a listed site are one outlet. Those of any other host, such as a blog service, are not."""
        if one.prefix is None or other.prefix is None or one.prefix.host != other.prefix.host:
            return one is other
        return one is other or "" in self._by_host[one.prefix.host]

    def _listed_hosts(self, host: str) -> tuple[str, ...]:
        name, colon, port = host.rpartition(":") if ":" in host and not host.endswith("]") else (host, "", "")
        found = []
        while name:
            if colon and name + colon + port in self._by_host:
                found.append(name + colon + port)
            if name in self._by_host:
                found.append(name)
            name = name.partition(".")[2]
        return tuple(found)

    def _on_host(self, by_path: dict[str, list[tuple[UrlPrefix, Source]]], target: str) -> Source | None:
        path, _, query = target.lower().partition("?")
        segments = path.split("/", self._deepest + 1)[: self._deepest + 1]
        for depth in range(len(segments), 0, -1):
            for prefix, source in by_path.get("/".join(segments[:depth]), ()):
                if not prefix.query or prefix.query.issubset(query.split("&")):
                    return source
        return None


def typed_host(text: str, option: str, example: str) -> str:
    """The host that a user typed for `option`, spelled as in a normalized URL, with its port if it has one."""
    typed = text.strip().lstrip("*.")
    url = normalize(typed if "://" in typed else f"http://{typed}")
    if url is None or split_url(url)[2] != "/" or "@" in typed:
        raise InputError(f"{option} takes a name such as {example}, not {text!r}.")
    return split_url(url)[1]
