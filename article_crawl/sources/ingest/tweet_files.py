"""Reads the tweets out of a JSON Lines file."""

import io
from collections.abc import Iterator

from article_crawl.sources.ingest.files import Damage, encoding_of
from article_crawl.sources.ingest.tweets import BadLine, Tweet, read_line


def read_tweets(file: io.BufferedReader, limit: int) -> Iterator[tuple[int, Tweet | BadLine]]:
    """Each with the number of its line. `limit` is the most characters that a line may have."""
    text, number = io.TextIOWrapper(file, encoding_of(file.peek(2)), "surrogateescape"), 0
    try:
        while line := text.readline(limit + 1):
            if len(line) > limit and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = text.readline(limit)
                yield number + 1, BadLine("it is longer than DOWNLOAD_MAXSIZE")
            elif line := line.lstrip("\ufeff").strip():  # files that were joined keep their byte order marks
                try:
                    results = read_line(line)
                except BadLine as bad:
                    results = [bad]
                yield from ((number + 1, result) for result in results)
            number += 1
    except Damage as damage:
        raise Damage(f"line {number + 1}: {damage}") from None
    except UnicodeDecodeError:
        raise Damage(f"line {number + 1}: its UTF-16 is damaged") from None
