"""The connection: transactions, and database errors put into plain words."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from article_crawl.errors import StorageError

Row = tuple[Any, ...]
BUSY_SECONDS = 30
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot be written because the disk is full; make room and run the same command again",
    sqlite3.SQLITE_IOERR: "cannot be read or written ({error}); check that the disk has room, and try again",
    sqlite3.SQLITE_NOTADB: "is not an article_crawl database",
    sqlite3.SQLITE_CORRUPT: "is damaged ({error})",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of its folder",
    sqlite3.SQLITE_READONLY: "cannot be written; check its permissions",
    sqlite3.SQLITE_BUSY: "is held by another program",
}


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.before_commit: list[Callable[[], None]] = []
        self.after_rollback: list[Callable[[], None]] = []
        with self.explained_errors():
            self._connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, cached_statements=512)

    def prepare_for_writing(self) -> None:
        with self.explained_errors():
            self.run("PRAGMA journal_mode = WAL")  # readers never wait for the crawl
            self.run("PRAGMA synchronous = NORMAL")  # a power cut may undo the last commits, but never half of one
            self.run("PRAGMA temp_store = MEMORY")  # RETURNING opens a temporary table
            self.run("PRAGMA cache_size = -32000")
            self.run("PRAGMA journal_size_limit = 16000000")

    def run(self, sql: str, *values: Any) -> int:
        """Returns the number of rows changed."""
        return self._connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.executemany(sql, rows)

    def run_script(self, script: str) -> None:
        """Unlike the driver's own method, this stays within the open transaction."""
        statement = ""
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.run(statement)
                statement = ""

    def rows(self, sql: str, *values: Any) -> list[Row]:
        return self._connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: Any) -> Row | None:
        rows = self.rows(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: Any) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        """Rows one by one, all from the same moment."""
        return self._connection.execute(sql, values)

    def table_names(self) -> set[str]:
        return {name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.explained_errors():
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                for hook in self.before_commit:
                    hook()
                self.run("COMMIT")
            except BaseException:
                for hook in self.after_rollback:
                    hook()
                self._connection.rollback()
                raise

    @contextmanager
    def explained_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if cause is None:
                raise
            raise StorageError(f"{self.path} {cause.format(error=error)}.") from error

    def close(self) -> None:
        self._connection.close()


def placeholders(count: int) -> str:
    return ", ".join("?" * count)


def assignments(columns: Iterable[str]) -> str:
    return ", ".join(f"{column} = ?" for column in columns)
