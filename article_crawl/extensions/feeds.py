"""Scrapy's feed exports, except that a feed that fails ends the run with an error. Scrapy would only log it."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.utils.defer import ensure_awaitable

from article_crawl.core.errors import CrawlError
from article_crawl.frontier.scheduler import scheduler_of

logger = logging.getLogger(__name__)

_SCRAPYS_OWN = "scrapy.extensions.feedexport.FeedExporter"
_CREDENTIALS = re.compile(r"(?<=://)\S*@")


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        if _SCRAPYS_OWN in crawler.settings.getdict("EXTENSIONS"):  # the user has switched it off, or replaced it
            raise NotConfigured
        self.error: CrawlError | None = None  # about the first that failed
        super().__init__(crawler)

    def open_spider(self, spider: Spider) -> None:
        with self._writing(" or ".join(self.feeds)):
            super().open_spider(spider)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        self._stop_if_failed()  # at opening, the engine could not be stopped yet
        working: list[FeedSlot] = []
        for slot in self.slots:  # one at a time, so that a feed that fails costs the others nothing
            self.slots = [slot]
            with self._writing(slot.uri, slot):
                super().item_scraped(item, spider)
                working += self.slots
        self.slots = working

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        if not slot.itemcount and not (slot.store_empty and slot.batch_id == 1):
            return
        with self._writing(slot.uri, slot):
            slot.start_exporting()
            slot.finish_exporting()
            file = self._get_file(slot)
            if hasattr(file, "flush") and not getattr(file, "closed", False):
                file.flush()  # standard output is never closed
            await ensure_awaitable(slot.storage.store(file))
            logger.info("Stored %s feed (%d items) in: %s", slot.format, slot.itemcount, _shown(slot.uri))
            self._count("success", slot)
        await self.crawler.signals.send_catch_log_async(signals.feed_slot_closed, slot=slot)

    def _storage_supported(self, uri: str, feed_options: dict[str, Any]) -> bool:
        """Raises where Scrapy would crawl without any feed, as the next two do."""
        scheme = re.match(r"(\w{2,}):|", uri)
        try:
            if scheme and scheme[1] and scheme[1].lower() not in self.storages:
                raise NotConfigured(f"there is no storage for {scheme[0]}")
            self._get_storage(uri, feed_options)
        except Exception as error:  # a storage may raise anything
            raise CrawlError(f"{_failure(uri, error)}.") from None
        return True

    def _exporter_supported(self, format_: str) -> bool:
        if format_ not in self.exporters:
            raise CrawlError(f"There is no feed format {format_!r}; choose from {', '.join(self.exporters)}.")
        return True

    def _settings_are_valid(self) -> bool:
        if not super()._settings_are_valid():
            raise CrawlError("A feed in batches needs %(batch_id)d or %(batch_time)s in its name.")
        return True

    @contextmanager
    def _writing(self, uri: str, slot: FeedSlot | None = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # storages and exporters may raise anything
            advice = "`article-crawl export` has everything that was collected"
            self.error = self.error or CrawlError(f"{_failure(uri, error)}; {advice}.")
            if slot:
                self._count("failed", slot)
                with suppress(Exception):  # or what is left in its buffer would fail again at exit
                    self._get_file(slot).close()
            self._stop_if_failed()

    def _stop_if_failed(self) -> None:
        """A crawl that never ends would otherwise never tell."""
        engine = self.crawler.engine
        if self.error and engine.running and engine.scheduler:
            scheduler_of(self.crawler).stop(self.error)

    def _count(self, result: str, slot: FeedSlot) -> None:
        self.crawler.stats.inc_value(f"feedexport/{result}_count/{type(slot.storage).__name__}")


def _failure(uri: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        cause = error.strerror.lower()
    elif isinstance(error, KeyError):
        cause = f"{error} is not known"
    else:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return f"The feed {_shown(uri)} cannot be written: {_shown(cause)[:200]}"


def _shown(text: str) -> str:
    return _CREDENTIALS.sub("", text)
