"""Looks for a user's regular expression in many texts, and gives up on one that would take for ever."""

import time
from itertools import islice

import regex

from article_crawl.core.errors import InputError
from article_crawl.core.patterns import compile_pattern
from article_crawl.store.search_index import Searchable

SECONDS_PER_CHARACTER = 1e-5  # far more than a plain pattern needs
RESERVE_SECONDS = 2.0


class Scanner:
    """Each text earns time by its length, and a slow one draws on a reserve. To skip it would make the count wrong."""

    def __init__(self, source: str) -> None:
        if not source:
            raise InputError("The regular expression is empty.")
        self._pattern = compile_pattern(source, "The pattern", regex.IGNORECASE | regex.MULTILINE)
        self._seconds = RESERVE_SECONDS

    def finds(self, content: Searchable) -> bool:
        texts = (content.text, content.title, content.comment, *content.authors)
        return any(self.spans(text, 1) for text in texts if text)

    def spans(self, text: str, most: int) -> list[tuple[int, int]]:
        allowed = min(self._seconds, RESERVE_SECONDS) + len(text) * SECONDS_PER_CHARACTER
        started = time.process_time()
        try:
            spans = [match.span() for match in islice(self._pattern.finditer(text, timeout=allowed), most)]
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The pattern {self._pattern.pattern!r} is too slow; avoid nested repeats, and .* at the start."
            ) from None
        self._seconds = max(allowed - (time.process_time() - started), 0.0)
        return spans
