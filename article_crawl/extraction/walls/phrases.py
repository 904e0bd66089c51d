"""Looks for many phrases at once, in any script. Patterns for them all would take a worker too long to compile."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

_BETWEEN_WORDS = re.compile(r"[!-/:-@\[-`{-~\xa1\xab\xb7\xbb\xbf\u2010-\u2027\u3001\u3002\uff01\uff0c\uff1f]")
_ASCII_MARKS_AS_SPACES = bytes(byte if chr(byte).isalnum() else ord(" ") for byte in range(256))
_FIRST_JOINED = "\u0590"  # from Hebrew on, scripts join prefixes to their words or have no spaces
_HEAD = 4  # letters


def spaced(text: str) -> str:
    """The form in which text is searched: lower case, with one space and nothing else around each word."""
    text = text.lower()
    text = text.encode().translate(_ASCII_MARKS_AS_SPACES).decode() if text.isascii() else _BETWEEN_WORDS.sub(" ", text)
    return f" {' '.join(text.split())} "


class Phrases:
    """Each phrase matches from the start of a word. One that ends in a full stop must also end with a word.

    A phrase of one word, in a script with spaces, needs four letters or that full stop.
    """

    def __init__(self, listed: str) -> None:
        """`listed` has a comma or a line break between phrases."""
        self._listed = listed

    @cached_property
    def _by_head(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for written in filter(None, map(str.strip, self._listed.replace("\n", ",").split(","))):
            phrase = spaced(written) if written.endswith(".") else spaced(written).rstrip()
            if written >= _FIRST_JOINED:
                found.setdefault(written[0], []).append(phrase.lstrip())
            else:
                found.setdefault(phrase.split()[0][:_HEAD], []).append(phrase)
        return found

    def occur_in(self, text: str) -> bool:
        """`text` is `spaced`, here and below."""
        return any(self._matches(text))

    def count_in(self, text: str) -> int:
        """How many different ones occur, other than as a part of another."""
        found = set(self._matches(text))
        return sum(not any(phrase in other for other in found - {phrase}) for phrase in found)

    def removed_from(self, text: str) -> str:
        for phrase in sorted(self._matches(text), key=lambda phrase: (-len(phrase), phrase)):
            text = text.replace(phrase, " ")
        return text

    def _matches(self, text: str) -> Iterator[str]:
        by_head = self._by_head
        return (phrase for head in by_head.keys() & _heads(text) for phrase in by_head[head] if phrase in text)


@lru_cache(maxsize=8)  # several lists are tried on each text
def _heads(text: str) -> frozenset[str]:
    return frozenset([word[:_HEAD] for word in text.split()] + ([] if text.isascii() else list(text)))
