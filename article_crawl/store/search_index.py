"""The full-text index: what goes into it, and queries in its syntax. It holds no text, only where each word is."""

from typing import NamedTuple

import orjson

from article_crawl.store.database import Database
from article_crawl.store.search_query import AllOf, Not, Phrase, Query
from article_crawl.store.search_words import is_unspaced, pairs_of, tokens_of

PENDING_CHARACTERS = 4_000_000
RANK = "bm25(search, 5.0, 2.0, 1.0, 1.0)"  # by column; the best is the lowest
_BETWEEN_NAMES = " \u00b6 "  # a token that no query has, so that no phrase runs from one name into the next


class Searchable(NamedTuple):
    title: str
    authors: list[str]
    text: str
    comment: str

    @classmethod
    def of(cls, title: str | None, details: str | bytes, text: str) -> "Searchable":
        values = orjson.loads(details)
        return cls(title or "", values.get("authors") or [], text, values.get("comment") or "")


class Match(NamedTuple):
    expression: str
    is_negated: bool  # FTS5 can only leave out of something, so the caller must take all that does not match


class SearchIndex:
    """Holds every document, whatever becomes of its page. Queries look the outcome up."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Nearly any other statement makes FTS5 write a segment, so a transaction's changes go in together at its end.
        self._pending: list[tuple[str | int | None, ...]] = []
        self._characters = 0
        database.before_commit.append(self.flush)
        database.after_rollback.append(self._clear)

    def replace(self, page: int, old: Searchable | None, new: Searchable) -> None:
        if old == new:
            return
        if old is not None:
            self._add("delete", page, old)
        self._add(None, page, new)
        if self._characters > PENDING_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            if not self._database.is_shared:
                self._database.insert("search (search, rowid, title, authors, text, comment)", self._pending)
            self._clear()

    def _add(self, command: str | None, page: int, content: Searchable) -> None:
        authors = _BETWEEN_NAMES.join(map(tokens_of, content.authors))
        columns = (tokens_of(content.title), authors, tokens_of(content.text), tokens_of(content.comment))
        self._pending.append((command, page, *columns))
        self._characters += sum(map(len, columns))

    def _clear(self) -> None:
        self._pending.clear()
        self._characters = 0


def match_of(query: Query) -> Match:
    if isinstance(query, Phrase):
        return Match(_phrase(query), False)
    if isinstance(query, Not):
        expression, is_negated = match_of(query.part)
        return Match(expression, not is_negated)
    # By De Morgan's laws, "a OR NOT b" is all but "b NOT a".
    is_flipped = not isinstance(query, AllOf)
    parts = [match_of(part) for part in query.parts]
    needed = " AND ".join(part.expression for part in parts if part.is_negated == is_flipped)
    barred = " OR ".join(part.expression for part in parts if part.is_negated != is_flipped)
    if not needed:
        return Match(f"({barred})", not is_flipped)
    return Match(f"(({needed}) NOT ({barred}))" if barred else f"({needed})", is_flipped)


def author_match(name: Phrase) -> str:
    return f"authors : {_phrase(name)}"


def _phrase(phrase: Phrase) -> str:
    """Words hold no ASCII punctuation, so none can end the quotes."""
    tokens = [token for word in phrase.words for token in (pairs_of(word) if is_unspaced(word) else [word])]
    is_prefix, last = phrase.is_prefix, phrase.words[-1]
    if is_unspaced(last):  # in the text, its last character may be paired with any other
        is_prefix = len(last) == 1
        tokens = tokens if is_prefix else tokens[:-1]
    return f'"{" ".join(tokens)}"{"*" * is_prefix}'
