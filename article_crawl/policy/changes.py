"""Tells an edit of an article from the churn around it."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import blake2b

import regex

from article_crawl.policy.furniture import UNSPACED, without_furniture
from article_crawl.policy.similarity import single_spaced

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\x00-\x08\x0e-\x1b\x7f]+")
# A space counts only where it parts two words or numbers: "a part" is not "apart".
_IDLE_SPACE = re.compile(rf" (?:(?![^\W{UNSPACED}])|(?<![^\W{UNSPACED}] ))")


def steady_fingerprint(title: str | None, authors: Sequence[str], text: str) -> int:
    """A signed 64-bit hash that white space, invisible characters, clocks, counters and tokens leave alone."""
    whole_title = [" ".join(_lines(title or ""))]
    parts = [
        _joined(without_furniture(whole_title)) or _joined(whole_title),
        *filter(None, (_joined(without_furniture(_lines(author))) for author in authors)),
        _joined(without_furniture(_lines(text))),
    ]
    return int.from_bytes(
        blake2b("\0".join(parts).encode("utf-8", "surrogatepass"), digest_size=8).digest(), signed=True
    )


def _lines(text: str) -> list[str]:
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return [line for line in map(single_spaced, visible.splitlines()) if line]


def _joined(phrases: list[str]) -> str:
    return _IDLE_SPACE.sub("", " ".join(" ".join(phrases).split()))
