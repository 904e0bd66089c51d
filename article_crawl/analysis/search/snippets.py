"""Finds a query's words in the original text, and cuts out the stretch that shows most of them."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate, islice
from typing import NamedTuple

from article_crawl.store.search_query import Phrase, Query, wanted_phrases
from article_crawl.store.search_words import FOLDING, UNSPACED, is_unspaced

SNIPPET_CHARACTERS = 200
MOST_MARKS = 200
Span = tuple[int, int]
_LEAD = 60
_LETTER = f"[^ {UNSPACED}]"
_SYLLABLE_GOES_ON = "[\u1160-\u11ff\u3099\u309a]"  # a Korean letter, or the voicing mark of a kana
_SPACE = re.compile(r"\s+")


class Segment(NamedTuple):
    text: str
    is_match: bool


class Highlighter:
    def __init__(self, query: Query) -> None:
        patterns = sorted(map(_pattern, wanted_phrases(query)), key=len, reverse=True)
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def spans(self, text: str, most: int) -> list[Span]:
        pieces = list(map(FOLDING.__getitem__, map(ord, text)))
        ends = list(accumulate(map(len, pieces)))
        spans = []
        for match in islice(self._pattern.finditer("".join(pieces)), most):
            end = bisect_left(ends, match.end()) + 1
            while end < len(text) and not pieces[end]:  # the last letter's accents
                end += 1
            spans.append((bisect_right(ends, match.start()), end))
        return spans


def segments(text: str, spans: list[Span], start: int = 0, end: int | None = None) -> list[Segment]:
    """text[start:end] as matching and other parts, on one line, with an ellipsis where the text goes on."""
    end = len(text) if end is None else end
    parts, position = [], start
    for first, last in spans:
        if position <= first < min(last, end):
            parts += [(text[position:first], False), (text[first : min(last, end)], True)]
            position = min(last, end)
    parts.append((text[position:end] + "…" * (end < len(text)), False))
    parts[0] = ("…" * (start > 0) + parts[0][0], False)
    return [Segment(_SPACE.sub(" ", part), is_match) for part, is_match in parts if part]


def snippet(text: str, spans: list[Span]) -> list[Segment]:
    def variety(lead: Span) -> int:
        reach = lead[0] + SNIPPET_CHARACTERS - _LEAD
        return len({text[first:last].casefold() for first, last in spans if lead[0] <= first and last <= reach})

    first, last = max(spans, key=variety, default=(0, 0))
    start = max(first - _LEAD, 0)
    end = min(start + SNIPPET_CHARACTERS, len(text))
    if start > 0:
        start = text.find(" ", start, first) + 1 or start
    if end < len(text) and (space := text.rfind(" ", max(last, end - _LEAD), end)) > 0:
        end = space
    return segments(text, spans, start, end)


def _pattern(phrase: Phrase) -> str:
    """A regular expression for the phrase in text folded character by character, where syllables stay decomposed."""
    words = phrase.words
    pattern = "" if is_unspaced(words[0]) else f"(?<!{_LETTER})"
    for before, word in zip(("", *words), words, strict=False):
        if before:
            pattern += " +" if is_unspaced(before) == is_unspaced(word) else " *"
        pattern += re.escape(unicodedata.normalize("NFD", word))
    if is_unspaced(words[-1]):
        return f"{pattern}(?!{_SYLLABLE_GOES_ON})"
    return pattern + (f"{_LETTER}*" if phrase.is_prefix else f"(?!{_LETTER})")
