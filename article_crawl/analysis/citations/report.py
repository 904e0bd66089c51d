"""Writes the citations, their counts and their graph."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson

from article_crawl.analysis.citations.batches import ARTICLES_PER_TASK, batches
from article_crawl.analysis.citations.graph import write_graph
from article_crawl.analysis.citations.scanning import COLUMNS, Job
from article_crawl.analysis.citations.scope import Source
from article_crawl.analysis.table_files import check_table_name, write_table
from article_crawl.analysis.wording import counted
from article_crawl.core.config import Config
from article_crawl.core.errors import InputError
from article_crawl.core.records import Record
from article_crawl.store.citing import Bodies, Pair, Pairs
from article_crawl.store.database import Database

COUNT_COLUMNS = ("site", "source", "source_name", *Pair._fields[2:])


@dataclass(frozen=True, slots=True)
class Targets:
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


def linked_urls(job: Job, database: Database) -> Iterator[str]:
    bodies = Bodies(database, job.condition)
    for pages in bodies.ranges(ARTICLES_PER_TASK):
        for details in bodies.details_within(pages):
            for link in orjson.loads(details).get("links") or ():
                yield link["url"]


def write_citations(job: Job, database: Database, config: Config, targets: Targets) -> list[str]:
    """Returns a summary."""
    with closing(Pairs()) as pairs:
        return _write(job, database, config, targets, pairs)


def _write(job: Job, database: Database, config: Config, targets: Targets, pairs: Pairs) -> list[str]:
    read = citing = 0

    def rows() -> Iterator[Record]:
        nonlocal read, citing
        for batch in results:
            read, citing = read + batch.read, citing + batch.citing
            pairs.add((*names, *counts) for names, counts in batch.counts.items())
            yield from batch.rows

    with closing(batches(job, database, config)) as results:
        written = write_table(targets.rows, COLUMNS, rows())
    sources = {source.key: source for source in job.sources}
    write_table(targets.counts, COUNT_COLUMNS, _count_rows(pairs, sources))
    write_graph(targets.graph, pairs.names(), pairs, sources)
    return [
        f"Searched {counted(read, 'article')} for {counted(len(sources), 'source')}:"
        f" {counted(written.count, 'citation')} in {counted(citing, 'article')}.",
        f"Wrote them to {targets.rows}, the counts to {targets.counts} and the graph to {targets.graph}.",
        *filter(None, [written.warning]),
    ]


def _count_rows(pairs: Iterable[Pair], sources: Mapping[str, Source]) -> Iterator[Record]:
    for site, key, *counts in pairs:
        source = sources.get(key) or Source(key, key)
        yield dict(zip(COUNT_COLUMNS, (site, source.written, source.name, *counts), strict=True))
