"""Tells one extractor from another, so that a difference that an upgrade makes is never taken for an edit."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

import selectolax

from article_crawl.extraction.overrides import Selectors


@cache
def extractor_stamp(selectors: Selectors | None) -> int:
    digest = hashlib.blake2b(f"{selectolax.__version__} {selectors}".encode(), digest_size=8)
    for source in _sources(files("article_crawl.extraction")):
        digest.update(source)
    return int.from_bytes(digest.digest(), signed=True)


def _sources(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _sources(entry)
        elif entry.name.endswith((".py", ".json")):
            yield entry.read_bytes()
