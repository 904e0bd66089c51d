"""What differs when the code runs from an egg that scrapyd-deploy made."""

import atexit
import sys
from contextlib import ExitStack
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path


def usual_file(name: str) -> Path:
    """The file in the working directory, or else the copy that was deployed. It need not exist."""
    return Path(name) if Path(name).exists() else _unpacked(name) or Path(name)


def eclipsed_egg() -> str | None:
    """A deployed egg comes last on the path, so an installed article_crawl runs in its place."""
    eggs = (entry for entry in sys.path if entry.endswith(".egg") and "article_crawl" in Path(entry).parts)
    return next((egg for egg in eggs if not __file__.startswith(egg)), None)


@cache
def _unpacked(name: str) -> Path | None:
    if not (packed := files("article_crawl").joinpath(name)).is_file():
        return None
    kept = ExitStack()
    atexit.register(kept.close)
    return kept.enter_context(as_file(packed))
