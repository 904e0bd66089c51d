"""Compact stand-ins for a page's text, to tell whether two pages say the same."""

import hashlib
import heapq
import re
import zlib
from collections.abc import Collection

SKETCH_SIZE = 32
SKETCHED_CHARACTERS = 6000
# Numbers are left out: they are all that differs between the pages of most traps. Unspaced scripts count by letter.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\b[^\W\d_]+\b")


def fingerprint(*parts: str | None) -> int:
    """A signed 64-bit hash that ignores white space."""
    content = "\n".join(" ".join((part or "").split()) for part in parts)
    return int.from_bytes(hashlib.blake2b(content.encode(errors="replace"), digest_size=8).digest(), signed=True)


def sketch(text: str) -> tuple[int, ...]:
    """The lowest hashes of the text's three-word phrases. Similar texts share most of them."""
    words = _WORD.findall(text[:SKETCHED_CHARACTERS].lower())
    phrases = map(" ".join, zip(words, words[1:], words[2:], strict=False))
    return tuple(heapq.nsmallest(SKETCH_SIZE, {zlib.crc32(phrase.encode()) for phrase in phrases}))


def overlap(sample: Collection[int], other: Collection[int]) -> float:
    """The share of a sketch that another holds too."""
    return len(set(sample).intersection(other)) / len(sample) if sample else 0.0


def is_same_story(title: str | None, text: str, other_title: str | None, other_text: str) -> bool:
    """Whether a canonical link between two articles is believable: print views and later pages qualify."""
    if title and other_title and (title in other_title or other_title in title):
        return True
    return overlap(sketch(text), sketch(other_text)) >= 0.5
