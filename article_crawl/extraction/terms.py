"""Looks for a user's term in a page. The searching runs in a worker process."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import regex

from article_crawl.core.config import parse_choice, parse_switch
from article_crawl.core.errors import InputError
from article_crawl.core.patterns import compile_pattern
from article_crawl.core.records import Record
from article_crawl.core.text import decode

SHARE_OF_DEADLINE = 0.8  # a search gives up this far into the worker's deadline, so that the worker is not killed
CONTEXT = 80  # characters on each side of a snippet's match
LONGEST_MATCH = 200
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    within: str  # source or text
    is_literal: bool

    @classmethod
    def from_arguments(cls, term: Any, within: Any, literal: Any) -> Self | None:
        if term is None:
            if within is not None or literal is not None:
                raise InputError("within and literal say how to look for a term, so add -a term=REGEX.")
            return None
        if not str(term).strip():
            raise InputError("The term is empty; write -a term=REGEX, or leave it out.")
        where = parse_choice("within", "source" if within is None else within, ("source", "text"))
        wanted = cls(str(term), where, literal is not None and parse_switch("literal", literal))
        _compiled(wanted)
        return wanted


def find_term(term: Term, body: bytes | str, content_type: str | None, seconds: float) -> Record | None:
    """The count and the first snippet, which is None if the count is 0. None if the term takes too long."""
    text = unicodedata.normalize("NFC", decode(body, content_type))
    try:
        matches = _compiled(term).finditer(text, timeout=seconds)
        first = next(matches, None)
        count = sum(1 for _ in matches) + 1 if first else 0
    except (TimeoutError, MemoryError):
        return None
    snippet = None
    if first:
        end = min(first.end(), first.start() + LONGEST_MATCH)
        snippet = _SPACE.sub(" ", text[max(first.start() - CONTEXT, 0) : end + CONTEXT]).strip()
    return {"term": term.text, "within": term.within, "count": count, "snippet": snippet}


@lru_cache(maxsize=8)
def _compiled(term: Term) -> regex.Pattern[str]:
    source = unicodedata.normalize("NFC", term.text)
    try:
        return compile_pattern(regex.escape(source) if term.is_literal else source, "The term", regex.I | regex.F)
    except InputError as error:
        raise InputError(f"{error} To look for it as it stands, add -a literal=1.") from None
