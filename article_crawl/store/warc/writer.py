"""Appends captures to WARC files from a thread, one sync for all that are waiting."""

import asyncio
import errno
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from article_crawl.core.errors import StorageError
from article_crawl.store.warc.files import Location, OpenFile
from article_crawl.store.warc.members import compress
from article_crawl.store.warc.records import Capture, capture_records

_GROUP_BYTES = 16 * 2**20  # of bodies; bounds what a repair has to verify

_Outcome = asyncio.Future[Location]


class WarcWriter:
    """Makes files in `folder` as needed. A file ends with the capture that takes it to `max_size`."""

    def __init__(self, folder: Path, max_size: int = 10**9) -> None:
        self._folder = folder
        self._max_size = max_size
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="archive")
        self._waiting: deque[tuple[Capture, _Outcome]] = deque()
        self._writing: asyncio.Task[None] | None = None
        self._file: OpenFile | None = None
        self._closed = False

    async def write(self, capture: Capture) -> Location:
        """Return once the capture is on disk. After a StorageError the files are valid, and a later write may work."""
        if self._closed:
            raise StorageError(f"The archive in {self._folder} is closed.")
        outcome: _Outcome = asyncio.get_running_loop().create_future()
        self._waiting.append((capture, outcome))
        # The task starts in the event loop's next round, so all captures of this round share its first sync.
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_waiting())
        return await outcome

    async def close(self) -> None:
        """Finish the waiting writes and give the file its final name."""
        if self._closed:
            return
        self._closed = True
        if self._writing:
            await asyncio.wait([self._writing])
        sealed = self._thread.submit(self._seal)
        self._thread.shutdown(wait=False)
        try:
            await asyncio.wrap_future(sealed)
        except OSError as error:
            raise self._storage_error(error) from error

    async def _write_waiting(self) -> None:
        while self._waiting:
            results = await asyncio.wrap_future(self._thread.submit(self._write_group))
            for outcome, result in results.items():
                if outcome.cancelled():
                    continue
                if isinstance(result, Exception):
                    outcome.set_exception(self._storage_error(result) if isinstance(result, OSError) else result)
                else:
                    outcome.set_result(result)

    def _write_group(self) -> dict[_Outcome, Location | Exception]:
        group, refused = self._take_group()
        try:
            locations = self._append(list(group.values())) if group else []
        except Exception as error:
            return {**refused, **dict.fromkeys(group, error)}
        return {**refused, **dict(zip(group, locations, strict=True))}

    def _take_group(self) -> tuple[dict[_Outcome, bytes], dict[_Outcome, Exception]]:
        """The compressed records, and the errors of captures that give none."""
        group: dict[_Outcome, bytes] = {}
        refused: dict[_Outcome, Exception] = {}
        room = self._max_size - (self._file.size if self._file else 0)
        body_bytes = 0
        while self._waiting and (not group or (room > 0 and body_bytes < _GROUP_BYTES)):
            capture, outcome = self._waiting.popleft()
            if outcome.cancelled():
                continue
            try:
                group[outcome] = b"".join(map(compress, capture_records(capture)))
            except Exception as error:
                refused[outcome] = error
            else:
                room -= len(group[outcome])
                body_bytes += len(capture.response.body)
        return group, refused

    def _append(self, entries: list[bytes]) -> list[Location]:
        file = self._file = self._file or OpenFile(self._folder)
        try:
            locations = file.append(entries)
        except Exception:
            with suppress(OSError):  # then the file stays `.open`, for `repair`
                self._seal()
            raise
        if file.size >= self._max_size:
            self._seal()
        return locations

    def _seal(self) -> None:
        file, self._file = self._file, None
        if file:
            file.seal()

    def _storage_error(self, error: OSError) -> StorageError:
        cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror or error
        return StorageError(f"Cannot write the archive in {self._folder}: {cause}.")
