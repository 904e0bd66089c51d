"""Copies a SQLite crawl into an empty PostgreSQL database."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import psycopg

from article_crawl.core.errors import InputError, StorageError
from article_crawl.store import migrations
from article_crawl.store.database import Database, Row
from article_crawl.store.postgres.connection import cause_of
from article_crawl.store.postgres.database import Postgres
from article_crawl.store.postgres.search_index import index_row
from article_crawl.store.postgres.workers import Workers
from article_crawl.store.search_index import Searchable

# The target makes these itself: its format, and FTS5's tables.
_NOT_COPIED = {"format", "search", *(f"search_{part}" for part in ("config", "data", "docsize", "idx"))}
_PLAIN_INDEXES = """
    SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema()
    AND indexname NOT IN (
        SELECT conname FROM pg_constraint WHERE connamespace = quote_ident(schemaname)::regnamespace
    )
"""


def copy_crawl(source: Database, target: Database, tell: Callable[[str, int], None]) -> None:
    """All or nothing. `tell` gets each table with its number of rows."""
    assert isinstance(target, Postgres)
    tables = sorted(name for name in source.table_names() - _NOT_COPIED if not name.startswith("sqlite_"))
    with source.snapshot(), target.transaction():
        _require_empty(target)
        migrations.run_steps(target)
        if foreign := set(tables) - target.table_names():
            raise InputError(f"{source} has the table {min(foreign)}, which is no part of a crawl; move it elsewhere.")
        indexes = target.rows(_PLAIN_INDEXES)  # built afterwards, which is several times faster
        target.run(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
        for table in tables:
            tell(table, _copy_table(source, target, table))
        tell("search", _fill(target, "search", "", _index_rows(source), _count(source, "documents")))
        for _, definition in indexes:
            target.run(definition)
        _hand_over_leases(target)
        target.run(f"ANALYZE {', '.join(sorted(target.table_names()))}")


def _require_empty(target: Postgres) -> None:
    if tables := target.table_names():
        content = "holds a crawl already" if "format" in tables else f"has other tables, such as {min(tables)}"
        raise InputError(f"{target} {content}; name an empty database.")


def _copy_table(source: Database, target: Postgres, table: str) -> int:
    columns = [name for (name,) in source.rows("SELECT name FROM pragma_table_info(?)", table)]
    query = "SELECT attname::text, atttypid::regtype::text FROM pg_attribute WHERE attrelid = ?::regclass"
    types: dict[str, str] = dict(target.rows(query, table))
    if foreign := set(columns) - set(types):
        raise InputError(f"{source} has the column {table}.{min(foreign)}, which is no part of a crawl; remove it.")
    converters = [_CONVERTERS[types[column]] for column in columns]
    rows = (
        tuple([None if value is None else convert(value) for convert, value in zip(converters, row, strict=True)])
        for row in source.stream(f"SELECT {', '.join(columns)} FROM {table}")
    )
    count = _fill(target, table, f"({', '.join(columns)})", rows, _count(source, table))
    if "id" in columns:
        target.run(f"SELECT setval(pg_get_serial_sequence(?, 'id'), max(id)) FROM {table}", table)
    return count


def _index_rows(source: Database) -> Iterator[Row]:
    for page, title, details, text in source.stream("SELECT page, title, details, text FROM documents"):
        yield index_row(page, Searchable.of(_text(title or ""), details, _text(text)))


def _fill(target: Postgres, table: str, columns: str, rows: Iterable[Row], expected: int) -> int:
    try:
        # FREEZE lets queries answer from indexes alone at once, and not only after a vacuum.
        target.connection.copy(f"COPY {table} {columns} FROM STDIN (FREEZE)", rows)
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded) as error:
        raise StorageError(f"Nothing was copied, as a row of {table} does not fit: {cause_of(error)}.") from None
    if (count := _count(target, table)) != expected:
        raise StorageError(f"Nothing was copied, as {table} got {count:,} rows in place of {expected:,}.")
    return count


def _count(database: Database, table: str) -> int:
    return int(database.value(f"SELECT count(*) FROM {table}"))


def _hand_over_leases(target: Postgres) -> None:
    """Gives a killed crawl's leases to an expired worker, so that the first live one puts them back in the queue."""
    if _count(target, "leases"):
        worker = Workers(target).join("on SQLite", run="", expires=0)
        hosts = "SELECT host FROM leases JOIN pages p ON p.id = page"
        target.run(f"UPDATE hosts SET worker = ?, is_held = 1 WHERE id IN ({hosts})", worker)


# SQLite lets any column hold any value. What cannot be mended is left for the server to name.
def _whole(value: Any) -> Any:
    return round(value) if isinstance(value, float) and abs(value) < 2**63 else value


def _text(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).replace("\0", "\ufffd")


def _bytes(value: Any) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "bigint": _whole,
    "smallint": _whole,
    "double precision": lambda value: value,
    "text": _text,
    "bytea": _bytes,
}
