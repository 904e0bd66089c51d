"""Reads a phrase as a row of kinds of word, such as a number and then a unit."""

import re
from collections.abc import Mapping


def kinds_of_words(phrase: str, term: re.Pattern[str], kinds: Mapping[str, str]) -> list[str]:
    """Each is the group of `term` that matched, or else the word's entry in `kinds`. Empty if a word has neither."""
    terms = []
    for found in term.finditer(phrase.lower()):
        kind = found.lastgroup or kinds.get(found[0])
        if kind is None:
            return []
        terms.append(kind)
    return terms
