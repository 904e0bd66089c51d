"""A polite, crash-proof news crawler."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from article_crawl.errors import CrawlError, InputError

if TYPE_CHECKING:
    from article_crawl.api.collection import Collection, open_collection
    from article_crawl.api.running import CrawlResult, crawl

__version__ = "0.1.0"
__all__ = ["Collection", "CrawlError", "CrawlResult", "InputError", "crawl", "open_collection"]

_HOMES = {"Collection": "collection", "open_collection": "collection", "CrawlResult": "running", "crawl": "running"}


def __getattr__(name: str) -> Any:
    """Every command and worker imports this package, so the API loads only when it is used."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_HOMES[name]}"), name)
