"""Checks a list of URLs, and gives each row as soon as its page is done."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from typing import Any

from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.core.records import content_of
from article_crawl.core.tables import url_in_cell
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.extraction import reading
from article_crawl.extraction.discovery import sniff
from article_crawl.extraction.overrides_file import Overrides
from article_crawl.extraction.terms import SHARE_OF_DEADLINE, Term, find_term
from article_crawl.frontier.responses import header_of, http_error
from article_crawl.sources.checker.fetching import Fetching
from article_crawl.sources.checker.hosts import Refusal
from article_crawl.sources.checker.keeping import Keeping
from article_crawl.sources.checker.rows import Row, Totals

logger = logging.getLogger(__name__)

LONGEST_SHOWN = 2000
STARTS_AT_A_TIME = 50


class Checker:
    def __init__(self, engine: ExecutionEngine, config: Config, tick: Callable[[str], None]) -> None:
        """`tick` gets "." for each download and "+" for each parse."""
        self._config = config
        self._tick = tick
        self._overrides = Overrides(config.overrides_file)
        self._fetching = Fetching(engine, config, lambda: tick("."))
        self._pool = WorkerPool.for_reading(config)

    async def warm_up(self) -> None:
        """Starts the workers, so that the first row does not wait for them."""
        sample = reading.Download(b"<h1>News</h1><p>2 March 2020", "http://example.com/", None, None)
        await asyncio.gather(*(self._pool.run(reading.read_document, sample) for _ in range(self._config.workers)))

    async def close(self) -> None:
        await self._pool.close()

    async def check(
        self, lines: Sequence[str], term: Term | None, totals: Totals, *, is_kept: bool
    ) -> AsyncGenerator[Row, None]:
        """Closing the generator cancels what is left. `totals` is complete after the last row."""
        began = time.perf_counter()
        keeping = Keeping(self._config) if is_kept else None
        in_hand = asyncio.Semaphore(self._fetching.most_in_hand)
        done: asyncio.Queue[Row] = asyncio.Queue()
        tasks: set[asyncio.Task[None]] = set()

        async def check_one(number: int, line: str) -> None:
            done.put_nowait(await self._row(number, line, term, keeping, in_hand))

        async def start_all() -> None:
            for number, line in enumerate(lines):
                start(check_one(number, line))
                if number % STARTS_AT_A_TIME == 0:
                    await asyncio.sleep(0)

        def start(work: Coroutine[Any, Any, None]) -> None:
            tasks.add(task := asyncio.create_task(work))
            task.add_done_callback(tasks.discard)

        try:
            start(start_all())
            for _ in lines:
                totals.count(row := await done.get())
                yield row
            totals.wall_seconds = round(time.perf_counter() - began, 4)
            try:
                totals.new_articles = await keeping.add_all() if keeping else None
            except CrawlError as error:
                totals.error = str(error)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if keeping:
                await keeping.close()

    async def _row(
        self, number: int, line: str, term: Term | None, keeping: Keeping | None, in_hand: asyncio.Semaphore
    ) -> Row:
        row = Row(number, line[:LONGEST_SHOWN])
        try:
            async with self._fetching.page(url_in_cell(line), row, in_hand) as response:
                await self._read(response, row, term)
                if keeping:
                    await keeping.keep(response)
        except (Refusal, CrawlError) as error:
            row.error = str(error)
        except WorkerFailure as failure:
            row.error = f"the page could not be extracted: {failure}"
        except Exception as error:  # one row's fault must not leave the list unfinished
            logger.exception("Checking %s failed.", row.url)
            row.error = repr(error)[:200]
        return row

    async def _read(self, response: Response, row: Row, term: Term | None) -> None:
        if not 200 <= response.status < 300:
            raise Refusal(http_error(response.status))
        content_type = header_of(response, b"content-type")
        if "download_stopped" in response.flags or sniff(response.body, content_type) != "html":
            raise Refusal(f"it is no web page, but {(content_type or 'a file')[:100]}")
        url = response.url
        download = reading.Download(response.body, url, content_type, time.time(), None, self._overrides.of(url))
        document, seconds = await self._pool.run(reading.read_document_timed, download)
        self._tick("+")
        found = content_of(document)
        row.parse_seconds = round(seconds, 4)
        row.published, row.modified = (found[key] and found[key][:10] for key in ("published", "modified"))
        row.published_method, row.published_confidence = found["published_method"], found["published_confidence"]
        row.published_evidence, row.modified_evidence = found["published_evidence"], found["modified_evidence"]
        if term:
            body = document.text if term.within == "text" else response.body
            seconds = SHARE_OF_DEADLINE * self._config.extraction_timeout
            if (match := await self._pool.run(find_term, term, body, content_type, seconds)) is None:
                raise Refusal("the term took too long on this page")
            row.match_count, row.snippet = match["count"], match["snippet"]
