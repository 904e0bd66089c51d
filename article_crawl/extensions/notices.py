"""Tells the user when a crawl ends or a host is paused."""

import asyncio
import logging
import time
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from article_crawl.analysis import wording
from article_crawl.analysis.holds import hold_as_json
from article_crawl.analysis.summary import SHOWN, Summary
from article_crawl.extensions.channels import Channel, Notice, channels_of
from article_crawl.extensions.figures import summary_of
from article_crawl.extensions.summary import crawl_ended
from article_crawl.frontier.scheduler import frontier_closed, scheduler_of
from article_crawl.store.queue import Hold

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1
QUIET_SECONDS = 300  # after a notice of pauses, so that an outage brings one notice and not one for each host
SHORTEST_PAUSE = 60
MOST_HOSTS = 1000  # in one notice


class Notices:
    def __init__(self, crawler: Crawler, channels: dict[str, Channel]) -> None:
        self._crawler = crawler
        self._channels = channels
        self._told_until: dict[str, float] = {}
        self._watch: asyncio.Task[None] | None = None
        self._sending: set[asyncio.Future[None]] = set()
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, frontier_closed)
        crawler.signals.connect(self._on_end, crawl_ended)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (channels := channels_of(crawler.settings)):
            raise NotConfigured
        return cls(crawler, channels)

    def _start(self) -> None:
        self._watch = asyncio.ensure_future(self._watch_pauses())

    async def _watch_pauses(self) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if self._tell_of(scheduler_of(self._crawler).backend.store.queue.holds(time.time(), of_run=True)):
                await asyncio.sleep(QUIET_SECONDS)

    def _tell_of(self, holds: list[Hold]) -> bool:
        now = time.time()
        self._told_until = {host: until for host, until in self._told_until.items() if until > now}
        long = {hold.host: hold for hold in holds if hold.until and hold.until > now + SHORTEST_PAUSE}
        if not (new := [hold for host, hold in long.items() if host not in self._told_until]):
            return False
        self._told_until |= {hold.host: hold.until or now for hold in new}
        subject = f"{new[0].host} is paused" if len(new) == 1 else f"{len(new):,} hosts are paused"
        lines = [wording.held(hold) for hold in new[:SHOWN]]
        self._send("paused", subject, lines, holds=[hold_as_json(hold) for hold in new[:MOST_HOSTS]])
        return True

    def _stop(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def _on_end(self, summary: Summary) -> None:
        self._tell_of(summary.holds)
        facts = summary_of(self._crawler, summary)
        lines = summary.lines(self._crawler.stats.get_value("downloader/request_count", 0))
        subject = f"crawl {facts['spider']} {'failed' if summary.error else 'ended'}"
        self._send("ended", subject, [*lines, *filter(None, [summary.error])], summary=facts)
        await asyncio.gather(*self._sending)

    def _send(self, event: str, subject: str, lines: list[str], **facts: Any) -> None:
        subject = f"article_crawl: {subject}"
        notice = {"event": event, "subject": subject, "text": wording.printable("\n".join([subject, *lines])), **facts}
        for name, channel in self._channels.items():
            self._sending.add(sending := asyncio.ensure_future(_deliver(name, channel, notice)))
            sending.add_done_callback(self._sending.discard)


async def _deliver(name: str, channel: Channel, notice: Notice) -> None:
    try:
        await asyncio.to_thread(channel, notice)
    except Exception as error:  # a notice that fails must not fail the crawl
        cause = error if isinstance(error, OSError) else type(error).__name__  # others may quote the address
        logger.warning("The notice could not be sent by %s: %s.", name, str(cause).rstrip("."))
