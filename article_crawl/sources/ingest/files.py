"""Finds the files to ingest, in folders and zip files too, and tells their kind by their content."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from article_crawl.core.errors import InputError
from article_crawl.core.tables import read_table
from article_crawl.sources.ingest.tweet_tables import URL_COLUMNS
from article_crawl.sources.ingest.unpacking import BOMB, CHUNK, GRACE, HIGHEST_RATIO, TEXT_GRACE, Damage, unpack

Kind = Literal["warc", "arc", "json", "account", "table"]
KINDS = "WARC, WACZ, ARC, tweets or exported records"
_ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ERRORS = (zipfile.BadZipFile, NotImplementedError, ValueError, EOFError)
_ACCOUNT = re.compile(
    r"\s*(?:window\.YTD\.(?:tweets?|community_tweet)\.part|Grailbird\.data\.tweets_)"
    r'|\s*\[\s*\{\s*"tweet"\s*:\s*\{(?!\s*"tweet_id")'
)
_JSON_START = re.compile(r'\A\s*[\[{]|^\{"', re.MULTILINE)
_JSON_SIGNS = [
    [re.compile(sign) for sign in signs]
    for signs in (
        (r'"id(?:_str)?"\s*:\s*"?\d+"?\s*[,}]', r'"(?:full_)?text"\s*:'),
        (r'"url"\s*:', r'"(?:text|canonical_url)"\s*:'),
        (r'"(?:result_count|search_metadata)"\s*:|\A\s*\{\s*"errors"\s*:',),
    )
]
_WACZ_PAGES = re.compile(r'"format"\s*:\s*"json-pages')
_TABLE = re.compile(rf'(?:^|[\t,;])[" ]*(?:{"|".join(URL_COLUMNS)})[" ]*(?:[\t,;\r]|$)', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    kind: Kind | None = None
    member: str | None = None  # of the zip file at `path`
    problem: str | None = None  # why it cannot be read

    def __str__(self) -> str:
        return str(self.path / (self.member or "").lstrip("/"))

    def beside(self, name: str) -> "Input | None":
        """The file of that name in the same folder, if there is one."""
        if self.member is None:
            return Input(path) if (path := self.path.with_name(name)).is_file() else None
        member = "".join(self.member.rpartition("/")[:2]) + name
        return Input(self.path, member=member) if member in _zip_at(self.path).members else None


def find_inputs(names: Sequence[str]) -> tuple[list[Input], list[Input]]:
    """Also returns the files of other kinds that the folders and zip files hold. A named file must be usable."""
    found: list[Input] = []
    for path in (Path(name).expanduser() for name in names):
        try:
            found += _in_folder(path) if path.is_dir() else _in_named_file(path)
        except OSError as error:
            raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    inputs = [each for each in found if each.kind or each.problem]
    return inputs, [each for each in found if not (each.kind or each.problem)]


@contextmanager
def unpacked(source: Input) -> Iterator[io.BufferedReader]:
    """Raises Damage, and so does reading, but only once all that is intact has been read."""
    grace = GRACE if source.kind in (None, "warc", "arc") else TEXT_GRACE
    if source.member is None:
        with source.path.open("rb") as file:
            yield unpack(file, source.path.stat().st_size, grace)
        return
    archive = _zip_at(source.path)
    info = archive.members[source.member]
    if info.flag_bits & 1:
        raise Damage("it has a password; unpack it first")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile sets no bounds to the others
        raise Damage("its zip compression is unusual; unpack it first")
    try:
        member = archive.file.open(info)
    except _ZIP_ERRORS:
        raise Damage("its place in the zip file is damaged") from None
    with member:
        yield unpack(member, info.compress_size, grace * info.compress_size // archive.size)


def encoding_of(head: bytes) -> str:
    """PowerShell redirects a program's output as UTF-16."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def _in_folder(folder: Path) -> list[Input]:
    found = [each for file in sorted(folder.rglob("*")) if file.is_file() for each in _in_file(file)]
    if not any(each.kind or each.problem for each in found):
        raise InputError(f"The folder {folder} holds no {KINDS}.")
    return found


def _in_named_file(path: Path) -> list[Input]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device; save its content in a file first.")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty.")
    found = _in_file(path)
    if not any(each.kind for each in found):
        broken = next((each for each in found if each.problem), None)
        raise InputError(f"{broken}: {broken.problem}." if broken else f"{path} holds no {KINDS}.")
    return found


def _in_file(path: Path) -> list[Input]:
    with path.open("rb") as file:
        if file.read(4) != _ZIP_MAGIC:
            return [_identified(Input(path))]
    try:
        archive = _zip_at(path)
    except Damage as damage:
        return [Input(path, problem=str(damage))]
    names = sorted(archive.members)
    if "xl/workbook.xml" in names:
        with suppress(InputError):
            next(read_table(path, URL_COLUMNS), None)
            return [Input(path, "table")]
        return [Input(path)]
    if "datapackage.json" in names and (warcs := [name for name in names if name.startswith("archive/")]):
        names = warcs  # the rest of a WACZ is its indexes
    return [_identified(Input(path, member=name)) for name in names] or [Input(path)]


@dataclass(frozen=True, slots=True)
class _Zip:
    file: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]
    size: int


def _zip_at(path: Path) -> _Zip:
    status = path.stat()
    return _open_zip(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)  # its members come one after another, and its list of them may be long
def _open_zip(path: Path, size: int, modified: int) -> _Zip:
    try:
        file = zipfile.ZipFile(path)
    except _ZIP_ERRORS:
        raise Damage("the zip file is damaged or cut short") from None
    members: dict[str, zipfile.ZipInfo] = {}
    for info in (info for info in file.infolist() if not info.filename.endswith("/")):
        members[f"{info.filename} ({len(members)})" if info.filename in members else info.filename] = info
    is_overlapping = sum(info.compress_size for info in members.values()) > size
    if is_overlapping or sum(info.file_size for info in members.values()) > GRACE + HIGHEST_RATIO * size:
        raise Damage(BOMB)
    return _Zip(file, members, size)


def _identified(source: Input) -> Input:
    head = b""
    try:
        with unpacked(source) as file:
            while len(head) < CHUNK and (more := file.read1(CHUNK)):
                head += more
    except Damage as damage:
        if not head:
            return replace(source, problem=str(damage))
    return replace(source, kind=_kind_of(head, is_script=str(source).endswith(".js")))


def _kind_of(head: bytes, *, is_script: bool) -> Kind | None:
    if head.lstrip().startswith(b"WARC/"):
        return "warc"
    if head.lstrip().startswith(b"filedesc://"):
        return "arc"
    text = head.decode(encoding_of(head), "replace")
    if _ACCOUNT.match(text):
        return "account"
    is_json = _JSON_START.search(text) and not is_script and not _WACZ_PAGES.search(text, 0, 1000)
    if is_json and any(all(sign.search(text) for sign in signs) for signs in _JSON_SIGNS):
        return "json"
    return "table" if _TABLE.search(text, 0, 4096) and not (is_json or is_script) else None
