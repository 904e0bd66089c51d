"""A connection to PostgreSQL that takes the store's values, and comes back after a restart of the server."""

import itertools
import logging
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg.types.numeric import Int8BinaryDumper, IntLoader

from article_crawl.core.database_url import DatabaseUrl
from article_crawl.core.errors import InputError, StorageError
from article_crawl.store.database import Row
from article_crawl.store.postgres import spelling

logger = logging.getLogger(__name__)

ROWS_AT_A_TIME = 200
_LONGEST_PREPARED = 2000  # characters; longer statements list their values, and seldom come again
# Without these, a server that has vanished is waited for for hours. The URL may set them otherwise.
_USUAL = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 40_000}
_USUAL_SETTINGS = {"jit": "off", "tcp_keepalives_idle": "20", "tcp_keepalives_interval": "5", "timezone": "UTC"}


class Connection:
    def __init__(self, url: DatabaseUrl) -> None:
        self._url = url
        self._settings = dict(_USUAL_SETTINGS)
        self._cursor_numbers = itertools.count()
        self.patience = 0.0  # seconds, with a server that has gone away
        try:
            self._connect()
        except psycopg.OperationalError as error:
            raise StorageError(f"Cannot connect to {url}: {cause_of(error)}.") from None
        except UnicodeError:
            raise InputError(f"The URL of {url} has a % escape that is not UTF-8.") from None
        except psycopg.ProgrammingError:  # its message quotes the URL
            raise InputError(f"The URL of {url} has a parameter that PostgreSQL does not know.") from None
        if (encoding := self._connection.info.parameter_status("server_encoding")) != "UTF8":
            self.close()
            raise StorageError(f"{url} has the encoding {encoding}; make one with `createdb -E UTF8 -T template0`.")

    @property
    def is_lost(self) -> bool:
        return self._connection.closed

    @property
    def is_idle(self) -> bool:
        return self._connection.info.transaction_status == TransactionStatus.IDLE

    def set(self, name: str, value: str) -> None:
        """For this connection, and those that replace it."""
        self._settings[name] = value
        self.execute("SELECT set_config(?, ?, false)", (name, value))

    def execute(self, sql: str, values: Sequence[Any] = ()) -> psycopg.RawCursor[Row]:
        prepare = None if len(sql) <= _LONGEST_PREPARED else False
        return self._cursor.execute(spelling.statement(sql), _storable(values), prepare=prepare)

    def execute_script(self, script: str) -> psycopg.RawCursor[Row]:
        """In one message, so a process that is paused has sent all of it or none."""
        return self._cursor.execute(script, prepare=False)

    def stream(self, sql: str, values: Sequence[Any]) -> Iterator[Row]:
        """Within a transaction."""
        with psycopg.RawServerCursor(self._connection, f"rows_{next(self._cursor_numbers)}") as cursor:
            cursor.execute(spelling.statement(sql), _storable(values))
            while rows := cursor.fetchmany(ROWS_AT_A_TIME):
                yield from rows

    def copy(self, statement: str, rows: Iterable[Row]) -> None:
        with self._cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    def roll_back(self) -> None:
        with suppress(psycopg.Error):
            if not self.is_idle:  # the driver's own method would forget every prepared statement
                self._connection.pgconn.exec_(b"ROLLBACK")

    def come_back(self) -> None:
        began, wait, has_warned = time.monotonic(), 0.05, False
        with _interruptible():
            while True:
                try:
                    try:
                        return self._connect()
                    except psycopg.OperationalError as error:
                        cause = cause_of(error)
                    if time.monotonic() - began >= self.patience:
                        break
                    if not has_warned:
                        logger.warning("Waiting for %s: %s.", self._url, cause)
                    time.sleep(wait)
                    wait, has_warned = min(2 * wait, 2), True
                except KeyboardInterrupt:
                    cause = "the wait for it was interrupted"
                    break
        self.patience = 0
        raise StorageError(f"The connection to {self._url} is lost: {cause}. The same command resumes.")

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> None:
        given = conninfo_to_dict(self._url.secret)
        options: dict[str, Any] = {"application_name": "article_crawl", **_USUAL, **given, "client_encoding": "UTF8"}
        connection = psycopg.connect(autocommit=True, **options)
        connection.prepared_max = 500
        for kind in (int, bool):  # one type, or each size of number would get a prepared statement of its own
            connection.adapters.register_dumper(kind, Int8BinaryDumper)
        connection.adapters.register_loader("numeric", IntLoader)  # sums
        cursor = psycopg.RawCursor(connection)
        query = "SELECT set_config(name, value, false) FROM unnest($1::text[], $2::text[]) AS settings (name, value)"
        cursor.execute(query, (list(self._settings), list(self._settings.values())))
        self._connection, self._cursor = connection, cursor


def cause_of(error: psycopg.Error) -> str:
    first = error.diag.message_primary or str(error).partition("\n")[0]
    return first.rpartition("failed: ")[2].removeprefix("FATAL:").strip().rstrip(".")


def _storable(values: Sequence[Any]) -> list[Any]:
    """PostgreSQL's text cannot hold NUL."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]


@contextmanager
def _interruptible() -> Iterator[None]:
    """Scrapy leaves a signal to the event loop, which stands still during the wait."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
