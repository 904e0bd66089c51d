"""Compact stand-ins for a page's text, to tell whether two pages say the same."""

import hashlib
import re
import zlib
from collections.abc import Collection, Iterator
from typing import Protocol

SKETCH_SIZE = 32
SKETCHED_CHARACTERS = 6000
COMPARED_CHARACTERS = 50_000
NEAR_COPY = 0.85
# Numbers are left out: they are all that differs between the pages of most traps. Unspaced scripts count by letter.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\b[^\W\d_]+\b")
_WORD_OR_NUMBER = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+")
_SHORT_TEXT = 300
_PRINTABLE_ASCII = bytes(range(32, 127))


class Story(Protocol):
    @property
    def title(self) -> str | None: ...
    @property
    def published(self) -> str | None: ...
    @property
    def text(self) -> str: ...
    @property
    def has_authors(self) -> int: ...
    @property
    def date_method(self) -> str: ...


def unusual_characters(text: str) -> str:
    """All but printable ASCII. Dropping that is several times quicker than any test of every character."""
    return text.encode("utf-8", "surrogatepass").translate(None, _PRINTABLE_ASCII).decode("utf-8", "surrogatepass")


def single_spaced(text: str) -> str:
    doubtful = unusual_characters(text) if len(text) > _SHORT_TEXT else text
    is_tidy = "  " not in text and doubtful.isprintable()  # every other kind of space is unprintable
    return text.strip() if is_tidy else " ".join(text.split())


def fingerprint(*parts: str | None) -> int:
    """A signed 64-bit hash that ignores white space."""
    content = "\n".join([single_spaced((part or "").replace("\n", " ")) for part in parts])
    return int.from_bytes(hashlib.blake2b(content.encode(errors="replace"), digest_size=8).digest(), signed=True)


def sketch(text: str) -> tuple[int, ...]:
    """The lowest hashes of the text's three-word phrases. Similar texts share most of them."""
    phrases = _phrases(_words(text[:SKETCHED_CHARACTERS].lower()))
    return tuple(sorted(set(map(zlib.crc32, map(str.encode, phrases))))[:SKETCH_SIZE])


def overlap(sample: Collection[int], other: Collection[int]) -> float:
    """The share of a sketch that another holds too."""
    return len(set(sample).intersection(other)) / len(sample) if sample else 0.0


def is_same_story(one: Story, other: Story) -> bool:
    """Whether a canonical link between two articles is believable: print views and later pages qualify."""
    same_day = one.published and other.published and one.published[:10] == other.published[:10]
    if same_day and one.title and other.title and (one.title in other.title or other.title in one.title):
        return True
    return one.text == other.text or overlap(sketch(one.text), sketch(other.text)) >= 0.5


def is_notice(answer: Story, stored: Story) -> bool:
    """A bot check or a maintenance page that says 200 may read like an article, but has little of this one."""

    def is_credited(page: Story) -> bool:
        return bool(page.has_authors) or page.date_method not in ("", "url", "listing")

    is_suspect = is_credited(stored) and not is_credited(answer) and answer.title != stored.title
    return is_suspect and overlap(sketch(answer.text), sketch(stored.text)) < 0.5


def is_near_copy(text: str, other: str) -> bool:
    """Whether two texts differ by little more than a counter or a line of furniture."""
    phrases, others = (set(_phrases(_WORD_OR_NUMBER.findall(each[:COMPARED_CHARACTERS]))) for each in (text, other))
    return len(phrases & others) > NEAR_COPY * len(phrases | others)


def _words(text: str) -> list[str]:
    """What `_WORD` finds. Most words stand between spaces, and need no pattern."""
    words = []
    for piece in text.split():
        if piece.isascii() and piece.isalpha():
            words.append(piece)
        else:
            words += _WORD.findall(piece)
    return words


def _phrases(words: list[str]) -> Iterator[str]:
    return map(" ".join, zip(words, words[1:], words[2:], strict=False))
