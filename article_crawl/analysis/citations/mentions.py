"""Finds all aliases and handles in one pass over a text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from article_crawl.analysis.citations import twitter
from article_crawl.analysis.citations.scope import Source
from article_crawl.analysis.citations.text import is_whole, spellings

_LARGEST_DFA = 150_000  # bytes of patterns. A DFA is the fastest form, but takes about 500 times as much memory.
# A handle that is not part of name@host, @name@host or @host.com.
_HANDLE = re.compile(rf"(?<![\w@])@{twitter.NAME}(?![\w@]|\.[a-z]{{2,4}}\b)".encode())
_LONGEST_ADDRESS = 300
_ADDRESS = re.compile(rb"(?:://|\bwww\.|\.[a-z]{2,}/|@[\w.-]*$)[!-~]*$")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    written: str
    sources: Sequence[Source]  # none for a handle outside the scope


class MentionIndex:
    def __init__(self, sources: Sequence[Source], *, ignore_case: bool = False, any_handle: bool = False) -> None:
        self._ignore_case = ignore_case
        self._any_handle = any_handle
        self.accounts: dict[str, list[Source]] = {}
        # Listing every spelling is faster than lower-casing the text: most words then start no pattern at all.
        patterns: dict[bytes, dict[Source, None]] = {}
        for source in sources:
            for handle in source.handles:
                self.accounts.setdefault(handle, []).append(source)
            for alias in source.aliases:
                for spelling in spellings(alias, ignore_case):
                    pattern = spelling.encode().lower() if ignore_case else spelling.encode()
                    patterns.setdefault(pattern, {})[source] = None
        self._sources = [[], *map(list, patterns.values())]
        form = Implementation.DFA if sum(map(len, patterns)) <= _LARGEST_DFA else Implementation.ContiguousNFA
        self._automaton = BytesAhoCorasick([b"@", *patterns], implementation=form)

    def find(self, text: bytes) -> list[Mention]:
        """In the order of the text. Of mentions that overlap, the longest is kept."""
        mentions = []
        haystack = text.lower() if self._ignore_case else text
        for number, start, end in self._automaton.find_matches_as_indexes(haystack, overlapping=True):
            mention = self._alias(text, number, start, end) if number else self._handle(text, start)
            if mention and not _is_in_address(text, start):
                mentions.append(mention)
        return _longest(mentions) if len(mentions) > 1 else mentions

    def _handle(self, text: bytes, start: int) -> Mention | None:
        if match := _HANDLE.match(text, start):
            written = match[0].decode()
            sources = self.accounts.get(written.lower(), ())
            if sources or self._any_handle:
                return Mention(start, match.end(), "handle", written, sources)
        return None

    def _alias(self, text: bytes, number: int, start: int, end: int) -> Mention | None:
        found = text[start:end].decode()
        if is_whole(text, start, end, found) and text[end : end + 1] != b"@":
            return Mention(start, end, "alias", found, self._sources[number])
        return None


def _is_in_address(text: bytes, start: int) -> bool:
    """Whether this position is within a URL, an e-mail address or a handle."""
    if text[start - 1 : start] in b" \n":
        return False
    return _ADDRESS.search(text[max(start - _LONGEST_ADDRESS, 0) : start].rpartition(b" ")[2]) is not None


def _longest(mentions: list[Mention]) -> list[Mention]:
    taken: set[int] = set()
    kept = []
    for mention in sorted(mentions, key=lambda each: (each.start - each.end, each.start, not each.sources)):
        span = range(mention.start, mention.end)
        if taken.isdisjoint(span):
            taken.update(span)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
