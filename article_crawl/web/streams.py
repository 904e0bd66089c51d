"""Responses that are made while they are sent, and that stop when their reader leaves."""

import asyncio
import io
import threading
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import aclosing, contextmanager
from typing import Any, BinaryIO

from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

CHUNK_BYTES = 2**16
CHUNKS_AHEAD = 8


class JobLimit:
    """A limit on jobs at once, which refuses and does not queue."""

    def __init__(self, count: int, jobs: str) -> None:
        self._count = count
        self._jobs = jobs
        self._taken = 0

    @contextmanager
    def taken(self) -> Iterator[None]:
        if self._taken >= self._count:
            raise HTTPException(
                429, f"{self._count} {self._jobs} are running already. Wait for one to end, or close it."
            )
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1


class Stream(StreamingResponse):
    """Unlike its base, it notices at once that the reader has gone, and closes its generator."""

    _pieces: AsyncGenerator[bytes, None]

    @classmethod
    async def of(
        cls, pieces: AsyncGenerator[bytes, None], media_type: str, headers: Mapping[str, str] | None = None
    ) -> "Stream":
        """What goes wrong before the first piece is raised here, while it can still become an error page."""
        first = await anext(pieces, b"")

        async def body() -> AsyncGenerator[bytes, None]:
            yield first
            async for piece in pieces:
                yield piece

        stream = cls(body(), media_type=media_type, headers=headers)
        stream._pieces = pieces
        return stream

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._pieces):
            sending = asyncio.create_task(self.stream_response(send))
            leaving = asyncio.create_task(self.listen_for_disconnect(receive))
            tasks = [sending, leaving]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                sending.cancel()
                leaving.cancel()
                await asyncio.wait(tasks)
            if not sending.cancelled():
                sending.result()


async def written_by(write: Callable[[BinaryIO, Callable[[], None]], object]) -> AsyncGenerator[bytes, None]:
    """Runs `write(file, check)` in a thread and yields what it writes. `check` raises once the reader has gone."""
    loop, room, is_left = asyncio.get_running_loop(), threading.Semaphore(CHUNKS_AHEAD), threading.Event()
    chunks: asyncio.Queue[bytes | None] = asyncio.Queue()

    def check() -> None:
        if is_left.is_set():
            raise CancelledError

    class Pipe(io.RawIOBase):
        position = 0

        def writable(self) -> bool:
            return True

        def tell(self) -> int:
            return self.position

        def write(self, data: Any) -> int:
            if not is_left.is_set():
                room.acquire()
                loop.call_soon_threadsafe(chunks.put_nowait, bytes(data))
            self.position += len(data)
            return len(data)

    def run() -> None:
        file = io.BufferedWriter(Pipe(), CHUNK_BYTES)
        write(file, check)
        file.flush()

    writing = asyncio.ensure_future(asyncio.to_thread(run))
    writing.add_done_callback(lambda _: chunks.put_nowait(None))
    try:
        while (chunk := await chunks.get()) is not None:
            yield chunk
            room.release()
        writing.result()
    finally:
        is_left.set()
        room.release()
        await asyncio.gather(writing, return_exceptions=True)
