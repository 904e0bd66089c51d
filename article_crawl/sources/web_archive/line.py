"""Requests to one service of a web archive, at the pace that it asks for."""

import asyncio
import time
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from scrapy import Request

from article_crawl.core.errors import CrawlError
from article_crawl.core.records import Outcome
from article_crawl.core.responses import Answer, Failure, Response, http_error
from article_crawl.core.urls import split_url
from article_crawl.download import politeness
from article_crawl.download.client import Refused
from article_crawl.frontier.scheduler import FrontierScheduler

PAUSE = 60.0  # seconds after a 429, which comes without Retry-After
INDEX_TIMEOUT = 120.0


class Unavailable(Exception):
    """The archive has failed in a way that may pass."""


class Line:
    """The host gate keeps the host's delay and back-off. An index needs a slower pace than its host's other paths.

    `delay` is the user's. Without it, `usual_delay` holds, unless the service proves to have a private address.
    """

    def __init__(
        self, scheduler: FrontierScheduler, delay: float | None, usual_delay: float, *, is_index: bool = False
    ) -> None:
        self._scheduler = scheduler
        self._delay = delay
        self._usual_delay = usual_delay
        self._ready_at = 0.0
        config = scheduler.backend.config
        index = {"is_listing": True, "download_timeout": max(config.download_timeout, INDEX_TIMEOUT)}
        self._meta: dict[str, Any] = {"trust": "public"} | (index if is_index else {})
        self._retries = config.retries

    async def get(self, url: str, headers: dict[str, str] | None = None) -> Answer:
        """Raises Unavailable when the retries are used up, and OnHold when the host has kept refusing."""
        failures = 0
        while _has_failed(answer := await self._send(Request(url, headers=headers, meta=self._meta))):
            is_busy = isinstance(answer, Response) and answer.status == HTTPStatus.TOO_MANY_REQUESTS
            failures += not is_busy  # that says nothing about the URL, and the gate pauses a host that keeps saying it
            if failures > self._retries:
                raise Unavailable(cause_of(answer))
        return answer

    async def _send(self, request: Request) -> Answer:
        client = self._scheduler.client
        await asyncio.sleep(self._ready_at - time.monotonic())
        try:
            async with client.turn(request) as held:
                answer = await client.send(request)
                held.answer = _for_gate(answer)
        except Refused as refusal:
            raise CrawlError(f"The archive at {split_url(request.url)[1]} cannot be asked: {refusal}.") from None
        if isinstance(answer, Failure) and answer.problem.outcome is Outcome.PRIVATE_ADDRESS:
            raise CrawlError(f"The archive cannot be asked: {answer.problem.detail}.")
        usual = 0 if answer.is_private else self._usual_delay
        self._ready_at = time.monotonic() + (usual if self._delay is None else self._delay)
        return answer


def is_archived(response: Response) -> bool:
    """Whether a replayed response is the site's, whatever its status. Otherwise the archive speaks."""
    return response.header(b"memento-datetime") is not None


def cause_of(answer: Answer) -> str:
    return answer.problem.detail if isinstance(answer, Failure) else http_error(answer.status)


def _has_failed(answer: Answer) -> bool:
    return politeness.is_retryable(answer) and not (isinstance(answer, Response) and is_archived(answer))


def _for_gate(answer: Answer) -> Answer:
    if isinstance(answer, Failure):
        return answer
    if not _has_failed(answer):  # a captured error, or one excluded page, does not speak against the archive
        return replace(answer, status=HTTPStatus.OK)
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS and not (answer.is_private or answer.header(b"retry-after")):
        # So the pause holds for all requests to the host, in later runs and other workers too.
        return replace(answer, headers=[(b"Retry-After", b"%d" % PAUSE)])
    return answer
