"""Regular expressions that users write, which must never hang the crawler."""

import logging
from collections.abc import Callable

import regex

from article_crawl.core.errors import InputError

logger = logging.getLogger(__name__)

LONGEST_PATTERN = 10_000
LARGEST_EXPANSION = 100_000
MATCH_SECONDS = 0.25
TIMEOUTS_ALLOWED = 3
_COUNTED_REPEAT = regex.compile(r"(\)?)\{(\d+)")
# Preparing to search for such a string takes cubic time, which no timeout covers.
_WRITTEN_REPEAT = regex.compile(r"(.{1,4}?)\1{400}", regex.DOTALL)


def compile_pattern(source: str, what: str, flags: int = 0) -> regex.Pattern[str]:
    """`what` names the pattern in the error, such as "The include pattern"."""
    if len(source) > LONGEST_PATTERN or _expansion(source) > LARGEST_EXPANSION or _WRITTEN_REPEAT.search(source):
        raise InputError(f"{what} is too long, or repeats too much.")
    try:
        return regex.compile(source, flags)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InputError(f"{what} {source[:200]!r} is not a valid regular expression: {error}.") from None


def _expansion(source: str) -> int:
    """An upper bound on the copies that compiling makes: it unrolls `{n}`, and repeated groups may nest."""
    single, nested = 1, 1
    for after_group, digits in _COUNTED_REPEAT.findall(source):
        count = max(int(digits[:12]), 1)
        if after_group:
            nested *= count
        else:
            single += count
    return single * nested


class UrlPattern:
    """A URL that takes too long does not match, and a pattern that keeps doing that matches nothing."""

    def __init__(self, source: str, what: str) -> None:
        self.source = source
        self._what = what
        self._compiled = compile_pattern(source, what)
        self._timeouts = 0

    def found_in(self, url: str) -> bool:
        return self._try(self._compiled.search, url)

    def starts(self, url: str) -> bool:
        return self._try(self._compiled.match, url)

    def could_start(self, prefix: str) -> bool:
        """False only if `starts` holds for no URL with this prefix."""
        try:
            return self._compiled.match(prefix, partial=True, timeout=MATCH_SECONDS) is not None
        except (TimeoutError, MemoryError):
            return True

    def _try(self, find: Callable[..., object], url: str) -> bool:
        if self._timeouts >= TIMEOUTS_ALLOWED:
            return False
        try:
            return find(url, timeout=MATCH_SECONDS) is not None
        except (TimeoutError, MemoryError):  # a pattern that calls itself can do either
            self._timeouts += 1
            effect = "now matches nothing" if self._timeouts == TIMEOUTS_ALLOWED else "does not match it"
            logger.warning("%s %r is too slow on %s, and %s.", self._what, self.source, url, effect)
            return False
