"""Failures that are shown to the user as one sentence, without a traceback."""


class CrawlError(Exception):
    """The work cannot go on. The message names the cause."""


class InputError(CrawlError):
    """Something that the user typed or wrote is wrong."""


class StorageError(CrawlError):
    """The crawl folder cannot be read or written."""


class FolderInUse(StorageError):
    """Another process is writing to the crawl folder."""
