"""Finds all aliases and handles in one pass over a text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_letters, digits
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from article_crawl.citations import twitter
from article_crawl.citations.scope import Source
from article_crawl.citations.words import folded, is_spaced_letter, is_whole, keeps_capitals, spellings

# The automaton reads a rough copy of the text, of the same length: ASCII letters are in lower case, and every other
# character starts with a space. A pattern that ends in a space thus skips most longer words without Python's help.
_KEPT = {*(ascii_letters + digits + "_@").encode(), *range(0x80, 0xC0)}
_ROUGH = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()
_LARGEST_DFA = 100_000  # bytes of patterns. A DFA is the fastest form, but takes up to 500 times as much memory.
# Not a part of name@host, @name@host or @host.com.
_HANDLE = re.compile(rf"(?<![\w@])@{twitter.NAME}(?![\w@]|\.[a-z]{{2,4}}\b)".encode())
_LONGEST_ADDRESS = 300
_ADDRESS = re.compile(rb"(?:://|\bwww\.|\.[a-z]{2,}/|@[\w.-]*$)[!-~]*$")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    written: str
    sources: Sequence[Source]  # none for a handle outside the scope


class _Alias(NamedTuple):
    written: str
    folded: str
    source: Source


class MentionIndex:
    def __init__(self, sources: Sequence[Source], *, ignore_case: bool = False, any_handle: bool = False) -> None:
        self._ignore_case = ignore_case
        self._any_handle = any_handle
        self.accounts: dict[str, list[Source]] = {}
        patterns: dict[bytes, list[_Alias]] = defaultdict(list, {b"@": []})
        for source in sources:
            for handle in source.handles:
                self.accounts.setdefault(handle, []).append(source)
            for alias in source.aliases:
                for pattern in set(map(_pattern, spellings(alias))):
                    patterns[pattern].append(_Alias(alias, folded(alias), source))
        self._aliases = list(patterns.values())
        self._gaps = [int(pattern.endswith(b" ")) for pattern in patterns]
        form = Implementation.DFA if sum(map(len, patterns)) <= _LARGEST_DFA else Implementation.ContiguousNFA
        self._automaton = BytesAhoCorasick(patterns, implementation=form)

    def find(self, text: bytes) -> list[Mention]:
        """In the order of the text. Of mentions that overlap, the longest is kept."""
        mentions = []
        for number, start, end in self._automaton.find_matches_as_indexes(text.translate(_ROUGH) + b" ", True):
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
        end -= self._gaps[number]
        found = text[start:end].decode(errors="replace")
        sources = [alias.source for alias in self._aliases[number] if self._fits(alias, found)]
        if sources and is_whole(text, start, end, found):
            return Mention(start, end, "alias", found, list(dict.fromkeys(sources)))
        return None

    def _fits(self, alias: _Alias, found: str) -> bool:
        return found == alias.written or (
            folded(found) == alias.folded and (self._ignore_case or keeps_capitals(alias.written, found))
        )


def _pattern(spelling: str) -> bytes:
    rough = spelling.encode().translate(_ROUGH)
    if is_spaced_letter(spelling[-1]):
        return rough + b" "
    # Any last space is taken for the gap after the alias, so one that ends in punctuation must have a gap too.
    return rough + b" " if rough.endswith(b" ") else rough


def _is_in_address(text: bytes, start: int) -> bool:
    """Whether this position is within a URL, an e-mail address or a handle."""
    if text[start - 1 : start] in b" \n":
        return False
    return _ADDRESS.search(text[max(start - _LONGEST_ADDRESS, 0) : start].rpartition(b" ")[2]) is not None


def _longest(mentions: list[Mention]) -> list[Mention]:
    taken: set[int] = set()
    kept = []
    for mention in sorted(
        mentions, key=lambda mention: (mention.start - mention.end, mention.start, not mention.sources)
    ):
        span = range(mention.start, mention.end)
        if taken.isdisjoint(span):
            taken.update(span)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
