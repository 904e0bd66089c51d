"""Looks for many phrases at once, in any script."""

import re
from functools import cached_property

_BETWEEN_WORDS = re.compile(r"[!-/:-@\[-`{-~\s\xa1\xab\xb7\xbb\xbf\u2010-\u2027\u3001\u3002\uff01\uff0c\uff1f]+")
_FIRST_JOINED = "\u0590"  # from Hebrew on, scripts join prefixes to their words or have no spaces


def spaced(text: str) -> str:
    """The form in which text is searched: lower case, with one space and nothing else around each word."""
    return _BETWEEN_WORDS.sub(" ", f" {text.lower()} ")


class Phrases:
    """Each phrase matches from the start of a word. One that ends in a full stop must also end with a word."""

    def __init__(self, listed: str) -> None:
        """`listed` has a comma or a line break between phrases."""
        self._listed = listed

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        written = filter(None, map(str.strip, self._listed.replace("\n", ",").split(",")))
        phrases = sorted({spaced(each).strip() + " " * each.endswith(".") for each in written}, reverse=True)
        return (
            re.compile(f" (?:{_any_of([each for each in phrases if each < _FIRST_JOINED])})"),
            re.compile(_any_of([each for each in phrases if each >= _FIRST_JOINED])),
        )

    def occur_in(self, text: str) -> bool:
        """`text` is `spaced`, here and below."""
        separate, joined = self._patterns
        return bool(separate.search(text) or (not text.isascii() and joined.search(text)))

    def found_in(self, text: str) -> set[str]:
        return {phrase.strip() for pattern in self._patterns for phrase in pattern.findall(text)}

    def share_of(self, text: str) -> float:
        """How much of the text they make up."""
        rest = text
        for pattern in self._patterns:
            rest = pattern.sub(" ", rest)
        return 1 - len(rest.replace(" ", "")) / len(text.replace(" ", "")) if rest != text else 0


def _any_of(phrases: list[str]) -> str:
    """Grouped by first letter, so that the engine tries few of them at each place."""
    endings: dict[str, list[str]] = {}
    for phrase in phrases:
        ending = re.escape(phrase[1:].rstrip()) + "(?= )" * phrase.endswith(" ")
        endings.setdefault(phrase[0], []).append(ending)
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items()) or "(?!)"
