"""The commands. Each module is one, named after it. All are loaded on every start, so they import lazily."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand

from article_crawl.core.errors import CrawlError, InputError

if TYPE_CHECKING:
    from article_crawl.core.config import Config
    from article_crawl.store import Store

INTERRUPTED = 130


class PlainErrors:
    """Turns expected failures into one sentence and an exit code. Not a command, so Scrapy does not list it."""

    exitcode: int
    settings: Any
    requires_project = True
    requires_crawler_process = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)  # type: ignore[misc]
        if parser.usage and Path(sys.argv[0]).name != "scrapy":
            parser.usage = parser.usage.replace("scrapy", "article-crawl", 1)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            for arg in args:
                if arg.startswith("-"):
                    raise InputError(f"There is no option {arg}; see --help.")
            self.execute(args, opts)
        except CrawlError as error:
            self.fail(error)
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
        except BrokenPipeError:  # the reader, such as head, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def fail(self, error: CrawlError) -> None:
        self.announce(f"Error: {error}")
        self.exitcode = 2 if isinstance(error, InputError) else 1

    def announce(self, text: str) -> None:
        from article_crawl.analysis.wording import announce

        announce(text, self.settings["LOG_FILE"])


def config_of(command: ScrapyCommand) -> "Config":
    from article_crawl.core.config import Config

    assert command.settings is not None
    return Config.from_settings(command.settings)


def reading_store(command: ScrapyCommand) -> "AbstractContextManager[Store]":
    from article_crawl.store import open_for_reading

    return open_for_reading(config_of(command).database)


def show(lines: Iterable[str]) -> None:
    from article_crawl.analysis.wording import printable

    encoding = sys.stdout.encoding
    for line in lines:
        print(printable(line).encode(encoding, "replace").decode(encoding))
    sys.stdout.flush()


def only_argument(args: list[str], what: str) -> str:
    if len(args) != 1:
        raise InputError(f"Name one {what}; see --help.")
    return args[0]


def no_argument(args: list[str], command: str) -> None:
    if args:
        raise InputError(f"article-crawl {command} takes no argument; see --help.")


def warn(message: str) -> None:
    from article_crawl.analysis.wording import printable

    print(f"Warning: {printable(message)}", file=sys.stderr)


def progress_lines(seconds: float, noun: str) -> Callable[[int], None]:
    """Give it the count as often as you like. It prints one every so many seconds, or never if that is 0."""
    from article_crawl.analysis.wording import counted

    shown_at = time.monotonic()

    def note(done: int) -> None:
        nonlocal shown_at
        if 0 < seconds < time.monotonic() - shown_at:
            shown_at = time.monotonic()
            print(f"{time.strftime('%H:%M:%S')}  {counted(done, noun)} done", file=sys.stderr)

    return note
