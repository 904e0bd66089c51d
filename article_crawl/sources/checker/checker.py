"""Checks a list of URLs, and gives each row as soon as its page is done."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable, Sequence
from contextlib import AsyncExitStack
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from article_crawl.collection import Reader
from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.core.records import content_of
from article_crawl.core.responses import Answer, Failure, Response, http_error
from article_crawl.core.tables import url_in_cell
from article_crawl.core.urls import without_login
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.download.client import Client, OnHold, Refused, follow_redirects
from article_crawl.download.direct import DirectTurns
from article_crawl.download.robots import DirectRobots, HostFiles
from article_crawl.extraction import reading
from article_crawl.extraction.discovery import sniff
from article_crawl.extraction.terms import Term
from article_crawl.frontier.leasing import PAGES_PER_WORKER
from article_crawl.sources.checker.rows import Row, Totals
from article_crawl.sources.checker.saving import PendingArticles
from article_crawl.store.warc import Capture

logger = logging.getLogger(__name__)

LONGEST_SHOWN = 2000
STARTS_AT_A_TIME = 50
HOSTS_AT_A_TIME = 200  # more would close each other's idle connections
FIRST_TRUST = "private"  # a person may check their own network, but never a cloud's metadata service


class Checker:
    def __init__(self, crawler: Crawler, config: Config, tick: Callable[[str], None]) -> None:
        """`tick` gets "." for each download and "+" for each parse."""
        self._config = config
        self._tick = tick
        turns = DirectTurns(config, is_interactive=True)
        self._client = Client(crawler, config, turns)
        self._robots = DirectRobots(self._client, turns, config)
        self._reader = Reader(config)

    async def warm_up(self) -> None:
        """Starts the workers, so that the first row does not wait for them."""
        sample = reading.Download(b"<h1>News</h1><p>2 March 2020", "http://example.com/", None, None)
        await asyncio.gather(*(self._reader.pool.run(reading.read_html, sample) for _ in range(self._config.workers)))

    async def close(self) -> None:
        await self._reader.close()

    async def check(
        self, lines: Sequence[str], term: Term | None, totals: Totals, *, is_kept: bool
    ) -> AsyncGenerator[Row, None]:
        """Closing the generator cancels what is left. `totals` is complete after the last row."""
        began = time.perf_counter()
        pending = PendingArticles(self._config) if is_kept else None
        body_slots = asyncio.Semaphore(self._config.concurrency + PAGES_PER_WORKER * self._config.workers)
        host_slots = asyncio.Semaphore(max(HOSTS_AT_A_TIME, self._config.concurrency))
        done: asyncio.Queue[Row] = asyncio.Queue()
        tasks: set[asyncio.Task[None]] = set()

        async def check_one(number: int, line: str) -> None:
            done.put_nowait(await self._row(number, line, term, pending, body_slots))

        async def check_host(numbers: list[int]) -> None:
            rows = []
            for number in numbers:
                rows.append(start(check_one(number, lines[number])))
                if len(rows) % STARTS_AT_A_TIME == 0:
                    await asyncio.sleep(0)
            await asyncio.wait(rows)
            host_slots.release()

        async def start_all() -> None:
            for count, numbers in enumerate(_by_host(lines), 1):
                await host_slots.acquire()
                start(check_host(numbers))
                if count % STARTS_AT_A_TIME == 0:
                    await asyncio.sleep(0)

        def start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
            tasks.add(task := asyncio.create_task(work))
            task.add_done_callback(tasks.discard)
            return task

        try:
            start(start_all())
            for _ in lines:
                totals.count(row := await done.get())
                yield row
            totals.wall_seconds = round(time.perf_counter() - began, 4)
            try:
                totals.new_articles = await pending.save_all() if pending else None
            except CrawlError as error:
                totals.error = str(error)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _row(
        self, number: int, line: str, term: Term | None, pending: PendingArticles | None, body_slots: asyncio.Semaphore
    ) -> Row:
        row = Row(number, without_login(line)[:LONGEST_SHOWN])
        try:
            async with AsyncExitStack() as held:
                response = await self._fetch(url_in_cell(line), row, body_slots, held)
                page = await self._read(response, row, term)
                if pending:
                    pending.add(response, page)
        except (Refused, CrawlError) as error:
            row.error = str(error)
        except OnHold as hold:
            row.error = f"its host has asked to be left alone for another {hold.until - time.time():.0f} s"
        except WorkerFailure as failure:
            row.error = f"the page could not be extracted: {failure}"
        except Exception as error:  # one row's fault must not leave the list unfinished
            logger.exception("Checking %s failed.", row.url)
            row.error = repr(error)[:200]
        return row

    async def _fetch(self, url: str, row: Row, body_slots: asyncio.Semaphore, held: AsyncExitStack) -> Response:
        """Each download takes one of `body_slots`, and the last leaves it in `held`."""
        robots_in_use: list[HostFiles] = []  # so that other rows of these hosts need not fetch robots.txt again

        async def send(request: Request) -> Answer:
            await held.aclose()
            robots_in_use.append(self._robots.files_of(request.url))
            await self._robots.require_allowed(request.url, request.meta["trust"])
            async with self._client.turn(request, body_slots) as turn:
                held.callback(body_slots.release)
                turn.answer = answer = await self._client.send(request)
            row.download_seconds = round((row.download_seconds or 0) + request.meta["download_seconds"], 4)
            if isinstance(answer, Response):
                row.status, row.final_url = answer.status, answer.url
                self._tick(".")
            return answer

        answer = await follow_redirects(Request(url, meta={"trust": FIRST_TRUST}), send)
        if isinstance(answer, Failure):
            raise Refused(answer.problem)
        if not answer.is_success:
            raise CrawlError(http_error(answer.status))
        return answer

    async def _read(self, response: Response, row: Row, term: Term | None) -> reading.PageReading:
        if response.is_truncated or sniff(response.body, response.content_type) != "html":
            raise CrawlError(f"it is no web page, but {(response.content_type or 'a file')[:100]}")
        page, seconds = await self._reader.pool.run(
            reading.read_html_timed, self._reader.download_of(Capture(response))
        )
        self._tick("+")
        found = content_of(page.document)
        row.parse_seconds = round(seconds, 4)
        row.published, row.modified = (found[key] and found[key][:10] for key in ("published", "modified"))
        row.published_method, row.published_confidence = found["published_method"], found["published_confidence"]
        row.published_evidence, row.modified_evidence = found["published_evidence"], found["modified_evidence"]
        if term:
            if (match := await self._reader.find(term, Capture(response), page)) is None:
                raise CrawlError("the term took too long on this page")
            row.match_count, row.snippet = match["count"], match["snippet"]
        return page


def _by_host(lines: Sequence[str]) -> Iterable[list[int]]:
    """The numbers of the lines. One that is no URL counts as a host of its own."""
    numbers = defaultdict(list)
    for number, line in enumerate(lines):
        numbers[line.split("//", 1)[-1].partition("/")[0]].append(number)
    return numbers.values()
