"""Writes Parquet, a row group at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from article_crawl.reports.cells import joined

GROUP_ROWS = 20_000
GROUP_CHARACTERS = 8_000_000
_ITEM_CHARACTERS = 200  # a guess at a name or a link
_TEXT, _NUMBER = pa.string(), pa.int64()
_NAMES, _TIME = pa.list_(_TEXT), pa.timestamp("ms", "UTC")
# `published` and `modified` stay text: a timestamp would lose the page's offset, and invent a time for a bare day.
_RECORD_TYPES = {
    **dict.fromkeys(("authors", "tags", "subjects", "people", "organizations", "places"), _NAMES),
    **dict.fromkeys(("published_confidence", "modified_confidence"), pa.float64()),
    **dict.fromkeys(("word_count", "version"), _NUMBER),
    **dict.fromkeys(("paywalled", "is_article", "removed"), pa.bool_()),
    **dict.fromkeys(("first_seen", "fetched_at", "changed_at", "removed_at"), _TIME),
    "links": pa.list_(pa.struct({"url": _TEXT, "text": _TEXT})),
    "matches": pa.list_(pa.struct({"term": _TEXT, "within": _TEXT, "count": _NUMBER, "snippet": _TEXT})),
}
_VALUE_TYPES = {bool: pa.bool_(), int: _NUMBER, float: pa.float64(), list: _NAMES}


def write_parquet(file: BinaryIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> int:
    groups = _groups(columns, rows)
    first = next(groups)
    schema = pa.schema([(name, _type_of(name, values)) for name, values in zip(columns, first, strict=True)])
    # The writer holds each group's lowest and highest values until the end, so long texts must go without.
    ranged = [field.name for field in schema if field.type != _TEXT or field.name in ("site", "published", "modified")]
    count = 0
    with pq.ParquetWriter(file, schema, compression="zstd", write_statistics=ranged) as writer:
        for group in chain([first], groups):
            table = pa.table(list(map(_array, group, schema.types)), schema=schema)
            group.clear()
            writer.write_table(table)
            count += table.num_rows
    return count


def _groups(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[list[list[Any]]]:
    """Each is a list of columns. There is at least one."""
    group: list[list[Any]] = [[] for _ in columns]
    count = size = 0
    for row in rows:
        if count == GROUP_ROWS or size >= GROUP_CHARACTERS:
            yield group
            group, count, size = [[] for _ in columns], 0, 0
        count += 1
        for name, values in zip(columns, group, strict=True):
            values.append(value := row[name])
            if type(value) is str:
                size += len(value)
            elif type(value) is list:
                size += len(value) * _ITEM_CHARACTERS
    yield group


def _type_of(name: str, values: list[Any]) -> pa.DataType:
    """A record's key has its own type, unless the values show that this column is something else."""
    kind = type(next((value for value in values if value is not None), None))
    known = _RECORD_TYPES.get(name)
    if known is not None and (kind is not str or known == _TIME):
        return known
    return _VALUE_TYPES.get(kind, _TEXT)


def _array(values: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == _TIME:
        return pa.array(values, _TEXT).cast(kind)
    if kind == _TEXT:
        values = [value if value is None or type(value) is str else joined(value) for value in values]
    return pa.array(values, kind)
