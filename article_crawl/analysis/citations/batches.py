"""Shares the collection among worker processes, and gives their results back in order."""

import asyncio
import math
import pickle
from collections import deque
from collections.abc import Generator, Iterator
from itertools import islice

from article_crawl.analysis.citations import scanning
from article_crawl.analysis.citations.scanning import Batch, Job, Scanner
from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.store.citing import Bodies
from article_crawl.store.database import Database

ARTICLES_PER_TASK = 1000


def batches(job: Job, database: Database, config: Config) -> Generator[Batch, None, None]:
    ranges = Bodies(database, job.condition).ranges(ARTICLES_PER_TASK)
    workers = min(config.workers, len(ranges))
    if workers > 1:
        yield from _from_workers(job, iter(ranges), workers, config)
        return
    scanner = Scanner(job, database)
    for pages in ranges:
        while pages:
            batch = scanner.scan(pages)
            pages = batch.rest
            yield batch


def _from_workers(job: Job, ranges: Iterator[range], workers: int, config: Config) -> Iterator[Batch]:
    pool = WorkerPool(workers, math.inf, config.extraction_memory, [scanning.__name__])
    pickled_job = pickle.dumps(job)

    async def scan(pages: range) -> Batch | CrawlError:
        try:
            return await pool.run(scanning.scan_in_worker, pickled_job, pages)
        except WorkerFailure as failure:
            return CrawlError(f"A worker process failed while reading articles: {failure}.")
        except CrawlError as error:
            return error

    # Few tasks run ahead, as their results wait in memory.
    tasks: deque[asyncio.Task[Batch | CrawlError]] = deque()
    with asyncio.Runner() as runner:
        start = runner.get_loop().create_task
        try:
            tasks.extend(start(scan(pages)) for pages in islice(ranges, workers + 2))
            while tasks:
                result = runner.run(asyncio.wait_for(tasks.popleft(), None))
                if isinstance(result, CrawlError):
                    raise result
                if result.rest:
                    tasks.appendleft(start(scan(result.rest)))
                elif pages := next(ranges, None):
                    tasks.append(start(scan(pages)))
                yield result
        finally:
            runner.run(pool.close())
