"""What a link and a URL promise of their page, so that a wall can be told from the article in any language."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

STEM = 5  # letters, so that inflected words agree
MARKED_WORDS = 4
HEADLINE_START = 12  # words; a link's text may run on into a teaser
SLUG_WORDS = 3  # with fewer, a slug may be a section's name or a code
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?(?![^/])){0,2}(?![^/])")
_ENDING = re.compile(r"\.[a-z]{2,5}$")
_IDENTIFYING = re.compile(r"[\d_-]")
_LONG_NUMBER = re.compile(r"\d{5,}")
_HOME = re.compile(r"/(?:(?:index|default)\.\w+)?")


def words_of(text: str) -> list[str]:
    """In lower case and without accents. A script without spaces gives each pair of letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words: list[str] = []
    for run, word in _WORD.findall(text.casefold()):
        words += [word] if word else [run[start : start + 2] for start in range(len(run) - 1)]
    return words


def stems_of(text: str) -> set[str]:
    """Short words are left out, as every page has them."""
    return {word[:STEM] for word in words_of(text) if _is_telling(word)}


def headline_mark(text: str) -> int | None:
    """Hashes of a headline's longest words, packed into one stored number. None if the text is too short for one."""
    words = [word for word in words_of(text[:200])[:HEADLINE_START] if _is_telling(word)]
    stems = list(dict.fromkeys(word[:STEM] for word in sorted(words, key=len, reverse=True)))[:MARKED_WORDS]
    return sum(_hash(stem) << 15 * place for place, stem in enumerate(stems)) if len(stems) >= 3 else None


class Promise(NamedTuple):
    """The words that a page should hold."""

    headline: frozenset[int]
    slug: frozenset[str]

    @classmethod
    def of(cls, path: str, mark: int | None) -> "Promise":
        hashes = ((mark or 0) >> 15 * place & 0x7FFF for place in range(MARKED_WORDS))
        slug = max(map(stems_of, _segments(path)[-2:][::-1]), key=len, default=())
        return cls(frozenset(filter(None, hashes)), frozenset(slug))

    @property
    def is_specific(self) -> bool:
        """Whether it promises one story, and not just some page."""
        return bool(self.headline) or len(self.slug) >= SLUG_WORDS

    def is_kept_by(self, text: str | None) -> bool:
        """Half of the words are enough, as headlines are rewritten and slugs are abridged."""
        stems = stems_of(text or "")
        return holds_half(stems, self.slug) or holds_half(map(_hash, stems), self.headline)


def holds_half(found: Iterable[object], wanted: AbstractSet[object]) -> bool:
    """Of what is wanted. False if nothing is."""
    return bool(wanted) and 2 * len(wanted & set(found)) >= len(wanted)


def is_home(path: str) -> bool:
    return _HOME.fullmatch(path) is not None


def name_in(path: str) -> str:
    """The part of a path that tells its page from the site's others: a slug, an id, or else the query."""
    segments, query = _segments(path), path.partition("?")[2]
    named = [segment for segment in segments if _IDENTIFYING.search(segment)]
    return named[-1] if named else unquote(query) or "".join(segments[-1:])


def are_related(path: str, other: str) -> bool:
    """Whether two paths may well name one page, as those of an article and its print view do."""
    if set(_LONG_NUMBER.findall(_DATE.sub("", path))).intersection(_LONG_NUMBER.findall(other)):
        return True
    return _has_name(path, name_in(other)) or _has_name(other, name_in(path))


def unrelated(paths: Iterable[str], enough: int) -> int:
    """How many of the paths name different pages, counted no further than `enough`."""
    found: list[str] = []
    for path in paths:
        if len(found) < enough and not any(are_related(path, other) for other in found):
            found.append(path)
    return len(found)


def _has_name(path: str, name: str) -> bool:
    query = path.partition("?")[2]
    if "=" in name:
        return set(name.split("&")) <= set(unquote(query).split("&")) or name.partition("=")[2] in _segments(path)
    return name in _segments(path) or any(value == name for _, value in parse_qsl(query))


def _segments(path: str) -> list[str]:
    return [_ENDING.sub("", unquote(each)) for each in _DATE.sub("", path.partition("?")[0]).split("/") if each]


def _is_telling(word: str) -> bool:
    return (len(word) >= 4 or word >= "\u0590") and not word.isdigit()  # words are short in Hebrew, Arabic and Korean


def _hash(stem: str) -> int:
    """Databases hold these values, so they must never change. 0 is no word."""
    return zlib.crc32(stem.encode(errors="replace")) % 0x7FFF + 1
