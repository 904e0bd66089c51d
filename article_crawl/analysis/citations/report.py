"""Runs the scan, in worker processes if that pays, and writes the citations, their counts and their graph."""

import asyncio
import math
import pickle
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import orjson

from article_crawl.analysis.citations import scanning
from article_crawl.analysis.citations.graph import write_graph
from article_crawl.analysis.citations.scanning import COLUMNS, Batch, ScanJob, Scanner
from article_crawl.analysis.citations.scope import Source
from article_crawl.analysis.table_files import check_table_name, write_table
from article_crawl.analysis.wording import counted
from article_crawl.core.config import Config
from article_crawl.core.errors import CrawlError, InputError
from article_crawl.core.records import Record
from article_crawl.core.workers.pool import WorkerPool
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.store.citing import ArticleReader, CitationCount, CitationCounts
from article_crawl.store.database import Database

COUNT_COLUMNS = ("site", "source", "source_name", *CitationCount._fields[2:])
ARTICLES_PER_TASK = 1000


@dataclass(frozen=True, slots=True)
class OutputFiles:
    rows: Path
    counts: Path
    graph: Path

    @classmethod
    def checked(cls, scope: Path, rows: str, counts: str | None, graph: str | None) -> Self:
        """Refuses bad names before any long work."""
        table = Path(rows).expanduser()
        check_table_name(table)
        targets = cls(
            table,
            Path(counts).expanduser() if counts else table.with_stem(f"{table.stem}-counts"),
            Path(graph).expanduser() if graph else table.with_suffix(".gexf"),
        )
        check_table_name(targets.counts)
        if targets.graph.suffix.lower() != ".gexf":
            raise InputError(f"{targets.graph} must end in .gexf.")
        taken = {scope.resolve(): "the scope table"}
        for path, role in ((table, "citations"), (targets.counts, "counts"), (targets.graph, "graph")):
            if path.resolve() in taken:
                raise InputError(f"{path} is {taken[path.resolve()]}; choose another file for the {role}.")
            if path.is_dir() or not path.parent.is_dir():
                cause = "it is a folder" if path.is_dir() else "its folder does not exist"
                raise InputError(f"{path} cannot be written: {cause}.")
            taken[path.resolve()] = f"the file for the {role}"
        return targets


def linked_urls(job: ScanJob, database: Database) -> Iterator[str]:
    articles = ArticleReader(database, job.condition)
    for pages in articles.ranges(ARTICLES_PER_TASK):
        for details in articles.details_within(pages):
            for link in orjson.loads(details).get("links") or ():
                yield link["url"]


def write_citations(job: ScanJob, database: Database, config: Config, targets: OutputFiles) -> list[str]:
    """Writes the three files, and returns a summary."""
    read = citing = 0
    sources = {source.key: source for source in job.sources}

    def rows() -> Iterator[Record]:
        nonlocal read, citing
        for batch in results:
            read, citing = read + batch.read, citing + batch.citing
            pairs.add((*names, *counts) for names, counts in batch.counts.items())
            yield from batch.rows

    with closing(CitationCounts()) as pairs, closing(_batches(job, database, config)) as results:
        written = write_table(targets.rows, COLUMNS, rows())
        write_table(targets.counts, COUNT_COLUMNS, _count_rows(pairs, sources))
        write_graph(targets.graph, pairs.names(), pairs, sources)
    return [
        f"Searched {counted(read, 'article')} for {counted(len(sources), 'source')}:"
        f" {counted(written, 'citation')} in {counted(citing, 'article')}.",
        f"Wrote them to {targets.rows}, the counts to {targets.counts} and the graph to {targets.graph}.",
    ]


def _count_rows(pairs: Iterable[CitationCount], sources: Mapping[str, Source]) -> Iterator[Record]:
    for site, key, *counts in pairs:
        source = sources.get(key) or Source(key, key)
        yield dict(zip(COUNT_COLUMNS, (site, source.written, source.name, *counts), strict=True))


def _batches(job: ScanJob, database: Database, config: Config) -> Generator[Batch, None, None]:
    """The results of the scan, in the order of the pages."""
    ranges = ArticleReader(database, job.condition).ranges(ARTICLES_PER_TASK)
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


def _from_workers(job: ScanJob, ranges: Iterator[range], workers: int, config: Config) -> Iterator[Batch]:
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
