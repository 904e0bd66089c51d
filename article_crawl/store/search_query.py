"""Parses a user's query into a tree, which each database's search index turns into its own syntax."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from article_crawl.core.errors import InputError
from article_crawl.store.search_words import words_of

LONGEST_QUERY = 4000
DEEPEST_BRACKETS = 6
_QUOTES = '"“”„«»「」'
# A straight quote between Hebrew letters marks an abbreviation.
_PIECE = re.compile(
    rf"-(?=[^\s)-])|[()]|[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]\*?|(?:[^\s(){_QUOTES}]|(?<=[א-ת])\"(?=[א-ת]))+"
)
_OPERATORS = ("AND", "OR", "NOT", "-", "(", ")")


@dataclass(frozen=True, slots=True)
class Phrase:
    words: tuple[str, ...]  # see search_words.py
    is_prefix: bool = False  # the last word may go on


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Query"


Query = Phrase | AllOf | AnyOf | Not


def parse_query(text: str) -> Query:
    """Stray quotes, brackets and operators are passed over. OR binds its neighbours: a OR b c is (a OR b) c."""
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query is longer than {LONGEST_QUERY:,} characters.")
    pieces = deque(piece for piece in _PIECE.findall(text) if piece in _OPERATORS or words_of(piece))
    if query := _sequence(pieces, 0):
        return query
    if words := words_of(text):  # operators alone are meant as words
        return Phrase(words)
    raise InputError(f"The query {text.strip()!r} has no word to look for; punctuation is found with --regex.")


def wanted_phrases(query: Query, is_wanted: bool = True) -> Iterator[Phrase]:
    """The phrases that are not negated, which are the ones to highlight."""
    if isinstance(query, Not):
        yield from wanted_phrases(query.part, not is_wanted)
    elif not isinstance(query, Phrase):
        for part in query.parts:
            yield from wanted_phrases(part, is_wanted)
    elif is_wanted:
        yield query


def _sequence(pieces: deque[str], depth: int) -> Query | None:
    if depth > DEEPEST_BRACKETS:
        raise InputError(f"The query has brackets more than {DEEPEST_BRACKETS} deep.")
    groups: list[list[Query]] = []
    is_alternative = is_negated = False
    while pieces and ((piece := pieces.popleft()) != ")" or depth == 0):
        if piece == "OR":
            is_alternative = bool(groups)
        elif piece in ("NOT", "-"):
            is_negated = True
        elif piece not in ("AND", ")"):
            if part := _sequence(pieces, depth + 1) if piece == "(" else _phrase(piece):
                if not is_alternative:
                    groups.append([])
                groups[-1].append(Not(part) if is_negated else part)
            is_alternative = is_negated = False
    return _joined(AllOf, [_joined(AnyOf, group) for group in groups]) if groups else None


def _phrase(piece: str) -> Phrase:
    return Phrase(words_of(piece), is_prefix=piece.rstrip(_QUOTES).endswith("*"))


def _joined(kind: type[AllOf | AnyOf], parts: list[Query]) -> Query:
    distinct = tuple(dict.fromkeys(parts))
    return kind(distinct) if len(distinct) > 1 else distinct[0]
