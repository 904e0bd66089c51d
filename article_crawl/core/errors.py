"""Failures that are shown to the user as one sentence, without a traceback."""

import shlex


class CrawlError(Exception):
    """The work cannot go on. The message names the cause."""


class InputError(CrawlError):
    """Something that the user typed or wrote is wrong."""


class StorageError(CrawlError):
    """The crawl folder cannot be read or written."""


class FolderInUse(StorageError):
    """Another process is writing to the crawl folder."""


class MissingLibrary(InputError):
    """One of the optional extras is not installed."""

    def __init__(self, purpose: str, *packages: str) -> None:
        super().__init__(f"{purpose} needs {' and '.join(packages)}; run: pip install {shlex.join(packages)}")
