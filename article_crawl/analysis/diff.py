"""What changed between two versions of an article: first by paragraph, then by word."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import regex
from rapidfuzz.distance import Indel

from article_crawl.store.versions import Version

CONTEXT_CHARACTERS = 60
_LARGEST_TABLE = 10**8  # cells of one alignment table, at a bit each
_DEEPEST_SPLIT = 12
_PAIRING_TRIALS = 10_000
_LEAST_LIKENESS = 0.3

# Scripts without spaces are compared character by character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(rf"\d+(?:[.,:]\d+)+|[\w--[{_UNSPACED}]]+(?:['’]\p{{Latin}}+)?|.\p{{M}}*", regex.V1 | regex.S)

_Gap = tuple[range, range]  # positions of the old items, and of the new ones that took their place


@dataclass(frozen=True, slots=True)
class Span:
    """The spans that are not "added" spell the old text, and those that are not "removed" the new."""

    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True, slots=True)
class ParagraphChange:
    """Paragraphs count from 1. An added one has no old number, and a removed one no new number."""

    old_number: int | None
    new_number: int | None
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Changes:
    """A part that did not change is empty."""

    title: tuple[Span, ...]
    byline: tuple[Span, ...]
    paragraphs: tuple[ParagraphChange, ...]

    def __bool__(self) -> bool:
        return bool(self.title or self.byline or self.paragraphs)


def changes(old: Version, new: Version) -> Changes:
    return Changes(
        title=_spans(_tidy(old.title or ""), _tidy(new.title or "")),
        byline=_spans(_tidy(", ".join(old.authors)), _tidy(", ".join(new.authors))),
        paragraphs=tuple(_paragraph_changes(_paragraphs(old.text), _paragraphs(new.text))),
    )


def diff_lines(old: Version, new: Version) -> Iterator[str]:
    """One line for each changed part, with [-removed-] and {+added+} words. Nothing if the versions read the same."""
    found = changes(old, new)
    if found.title:
        yield f"Title: {_marked(found.title)}"
    if found.byline:
        yield f"Byline: {_marked(found.byline)}"
    for paragraph in found.paragraphs:
        event = " removed" if paragraph.new_number is None else " added" if paragraph.old_number is None else ""
        yield f"Paragraph {paragraph.new_number or paragraph.old_number}{event}: {_marked(paragraph.spans)}"


def _marked(spans: Sequence[Span]) -> str:
    pieces = []
    for position, span in enumerate(spans):
        if span.kind == "same":
            pieces.append(_context(span.text, is_first=position == 0, is_last=position == len(spans) - 1))
        else:
            pieces.append(f"[-{span.text}-]" if span.kind == "removed" else f"{{+{span.text}+}}")
    return "".join(pieces)


def _context(text: str, *, is_first: bool, is_last: bool) -> str:
    if len(text) <= 3 * CONTEXT_CHARACTERS:
        return text
    head, tail = text[:CONTEXT_CHARACTERS], text[-CONTEXT_CHARACTERS:]
    head, tail = head.rpartition(" ")[0] or head, tail.partition(" ")[2] or tail
    return ("" if is_first else f"{head} ") + "..." + ("" if is_last else f" {tail}")


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _paragraphs(text: str) -> list[str]:
    return list(filter(None, map(_tidy, text.splitlines())))


def _paragraph_changes(old: list[str], new: list[str]) -> Iterator[ParagraphChange]:
    for removed, added in _gaps(old, new):
        for before, after in _paired({at: old[at] for at in removed}, {at: new[at] for at in added}):
            spans = _spans("" if before is None else old[before], "" if after is None else new[after])
            if spans:
                yield ParagraphChange(
                    None if before is None else before + 1, None if after is None else after + 1, spans
                )


def _paired(old: dict[int, str], new: dict[int, str]) -> Iterator[tuple[int | None, int | None]]:
    """Pair each old paragraph with the new one that it became, if any, keeping their order."""
    words = {at: _words(text) for at, text in new.items()}
    following, end = min(new, default=0), max(new, default=-1) + 1
    reach = max(_PAIRING_TRIALS // max(len(old), 1), 4)
    for before, text in old.items():
        own = _words(text)
        likeness = {at: _likeness(own, words[at]) for at in range(following, min(following + reach, end))}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or (likeness[best] < _LEAST_LIKENESS and not len(old) == len(new) == 1):
            yield before, None
            continue
        yield from ((None, at) for at in range(following, best))
        yield before, best
        following = best + 1
    yield from ((None, at) for at in range(following, end))


def _words(text: str) -> set[str]:
    return set(_TOKEN.findall(text.lower())) - {" "}


def _likeness(old: set[str], new: set[str]) -> float:
    return 2 * len(old & new) / (len(old) + len(new))


def _spans(old_text: str, new_text: str) -> tuple[Span, ...]:
    if old_text == new_text:
        return ()
    old, new = _TOKEN.findall(old_text), _TOKEN.findall(new_text)
    gaps: list[_Gap] = []
    for removed, added in _gaps(old, new):
        # Two edits with only a space between them read better as one.
        if gaps and old[gaps[-1][0].stop : removed.start] in ([], [" "]):
            last_removed, last_added = gaps.pop()
            removed, added = range(last_removed.start, removed.stop), range(last_added.start, added.stop)
        gaps.append((removed, added))
    spans, done = [], 0
    for removed, added in gaps:
        spans.append(Span("same", "".join(old[done : removed.start])))
        spans.append(Span("removed", "".join(old[removed.start : removed.stop])))
        spans.append(Span("added", "".join(new[added.start : added.stop])))
        done = removed.stop
    spans.append(Span("same", "".join(old[done:])))
    return tuple(span for span in spans if span.text)


def _gaps(old: list[str], new: list[str]) -> Iterator[_Gap]:
    """The stretches that differ, in order."""
    codes: dict[str, int] = {}
    old_codes, new_codes = ([codes.setdefault(item, len(codes)) for item in items] for items in (old, new))
    old_done = new_done = 0
    for old_at, new_at, size in [*_shared_runs(old_codes, new_codes), (len(old), len(new), 0)]:
        if (old_at, new_at) != (old_done, new_done):
            yield range(old_done, old_at), range(new_done, new_at)
        old_done, new_done = old_at + size, new_at + size


def _shared_runs(old: list[int], new: list[int], depth: int = 0) -> list[tuple[int, int, int]]:
    """(old position, new position, length). Exact alignment is quadratic, so long sequences are first cut in two."""
    if len(old) * len(new) <= _LARGEST_TABLE:
        return [(run.a, run.b, run.size) for run in Indel.editops(old, new).as_matching_blocks() if run.size]
    if depth == _DEEPEST_SPLIT:
        return []
    old_cut, new_cut = _cut(old, new)
    later = _shared_runs(old[old_cut:], new[new_cut:], depth + 1)
    return [
        *_shared_runs(old[:old_cut], new[:new_cut], depth + 1),
        *((old_at + old_cut, new_at + new_cut, size) for old_at, new_at, size in later),
    ]


def _cut(old: list[int], new: list[int]) -> tuple[int, int]:
    """At an item near the middle that each side has once, or else at the middle."""
    old_counts, new_counts = Counter(old), Counter(new)
    for at in range(len(old) // 2, len(old) * 3 // 4):
        if old_counts[old[at]] == new_counts[old[at]] == 1:
            return at, new.index(old[at])
    return len(old) // 2, len(new) // 2
