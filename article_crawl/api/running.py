"""Runs a crawl from a script."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from article_crawl.errors import CrawlError, InputError

_ERROR = "Error: "


@dataclass(frozen=True, slots=True)
class CrawlResult:
    """Of the run, except for `articles` and `waiting`, which count all that its sites have."""

    is_finished: bool
    seconds: float
    requests: int
    new_articles: int
    edited_articles: int
    removed_articles: int
    failed: int
    articles: int
    waiting: int


def crawl(
    url: str | None = None,
    *,
    spider: str | type = "site",
    crawl_dir: str | os.PathLike[str] | None = None,
    database_url: str | None = None,
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
    **arguments: Any,
) -> CrawlResult:
    """Run a crawl to its end, as the command does. `arguments` are those of `-a`, and `settings` those of `-s`.

    It runs in a process of its own, so it can be called many times, from any thread and in a notebook.
    Raises InputError for a mistake in what it is given, and CrawlError if the crawl cannot go on.
    """
    with tempfile.TemporaryDirectory(prefix="article-crawl-") as scratch:
        summary_file = Path(scratch, "summary.json")
        # In the environment, a password does not show in the list of processes.
        places = {"CRAWL_DIR": crawl_dir, "CRAWL_DATABASE_URL": database_url}
        values = {**(settings or {}), **{name: value for name, value in places.items() if value is not None}}
        environment = {f"ARTICLE_CRAWL_{name}": _text(value) for name, value in values.items() if value is not None}
        environment["PYTHONPATH"] = os.pathsep.join(entry or "." for entry in sys.path)
        words = ["crawl", _text(spider), "-s", f"SUMMARY_FILE={summary_file}"]
        for name, value in {"url": url, **arguments}.items():
            words += [] if value is None else ["-a", f"{name}={_text(value)}"]
        _run(words, environment, quiet)
        summary = json.loads(summary_file.read_bytes())
    return CrawlResult(**{each.name: summary[each.name] for each in fields(CrawlResult)})


def _run(words: list[str], environment: dict[str, str], quiet: bool) -> None:
    command = [sys.executable, "-m", "article_crawl", *words]
    last: deque[str] = deque(maxlen=1)
    # In a session of its own it gets one Ctrl-C, from us, and so stops in good order.
    options: dict[str, Any] = {"env": os.environ | environment, "errors": "replace", "start_new_session": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdin=subprocess.DEVNULL, **options) as process:
        assert process.stderr is not None
        try:
            for line in process.stderr:
                last.append(line.strip())
                if not quiet and not line.startswith(_ERROR):
                    print(line, end="", file=sys.stderr)
        except BaseException:
            process.send_signal(signal.SIGINT)
            try:
                process.communicate()
            finally:
                process.kill()
            raise
    if process.returncode:
        said = "".join(last)
        unexplained = f"The crawl ended with status {process.returncode}. {said}"
        cause = said.removeprefix(_ERROR) if said.startswith(_ERROR) else unexplained
        raise (InputError if process.returncode == 2 else CrawlError)(cause.strip())


def _text(value: Any) -> str:
    plain = _plain(value)
    if isinstance(plain, list):  # Scrapy splits a list setting at commas
        return ",".join(map(str, plain))
    return plain if isinstance(plain, str) else json.dumps(plain)


def _plain(value: Any) -> Any:
    if isinstance(value, type):
        if value.__module__ == "__main__" or "<locals>" in value.__qualname__:
            raise InputError(f"The crawl's process cannot import {value.__name__}; define it at the top of a module.")
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, Mapping):
        return {_text(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
