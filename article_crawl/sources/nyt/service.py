"""Asks the Archive API for a month, within its limits. The key is known only here."""

import asyncio
import logging
import os
import re
from contextlib import suppress
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request

from article_crawl.core.config import Config
from article_crawl.core.errors import InputError
from article_crawl.core.records import iso_time
from article_crawl.core.responses import Answer, Failure
from article_crawl.core.urls import normalize, split_url
from article_crawl.download.client import OnHold, Refused
from article_crawl.frontier.scheduler import FrontierScheduler

CALLS_A_MINUTE = 5
_CALLS = "nyt_archive calls"  # a note: the day in UTC, and the calls made on it
_LATER = "the same command resumes"


class NoMonth(Exception):
    """The message says why. Other months may do better."""


class Halt(Exception):
    """No month can be had in this run."""


class Service:
    def __init__(self, config: Config) -> None:
        """Raises InputError."""
        self._config = config
        self._key = (config.nyt_api_key or os.environ.get("NYT_API_KEY", "")).strip().strip("\"'")
        if not self._key:
            raise InputError("Set the environment variable NYT_API_KEY to a key from developer.nytimes.com.")
        if not re.fullmatch(r"[\w.~:-]+", self._key, re.ASCII):
            raise InputError("NYT_API_KEY has a space or another character that no key has.")
        base = normalize(config.nyt_api_url) if "?" not in config.nyt_api_url else None
        if base is None:
            raise InputError("NYT_API_URL must be an http or https URL without a query.")
        path = urlsplit(base).path.rstrip("/").removesuffix("/svc/archive/v1")
        self._base = urlsplit(base)._replace(path=f"{path}/svc/archive/v1").geturl()
        self.host_name = split_url(base)[1]
        self._keep_out_of_logs()

    async def fetch(self, month: date, scheduler: FrontierScheduler) -> bytes:
        """Raises NoMonth or Halt. A redirect is not followed, as it might take the key elsewhere."""
        url = f"{self._base}/{month.year}/{month.month}.json?api-key={self._key}"
        request = Request(url, headers={"Accept": "application/json"}, meta={"trust": "typed"})
        answer = await self._call(request, scheduler, self._config.retries)
        if not isinstance(answer, Failure) and answer.status == 429:  # only the limit of a minute passes so soon
            await asyncio.sleep(CALLS_A_MINUTE * self._config.limits_of(self.host_name).delay)
            answer = await self._call(request, scheduler, 0)
        if isinstance(answer, Failure):
            raise NoMonth(self.hidden(answer.problem.detail))
        if answer.status == 401:
            raise Halt("The API refused NYT_API_KEY (HTTP 401); check the key, and that its app has the Archive API.")
        if answer.status == 429:
            raise Halt(f"The key's daily quota seems to be used up (HTTP 429); tomorrow, {_LATER}.")
        if answer.status != 200:
            raise NoMonth(f"HTTP {answer.status}")
        return answer.body

    def hidden(self, text: str) -> str:
        return text.replace(self._key, "***")

    async def _call(self, request: Request, scheduler: FrontierScheduler, retries: int) -> Answer:
        notes, most = scheduler.backend.store.notes, self._config.nyt_daily_calls

        def count(now: float) -> bool:
            today, (day, calls) = iso_time(now)[:10], notes.get(_CALLS) or (None, 0)
            calls = calls if day == today else 0
            notes.set(_CALLS, [today, min(calls + 1, max(calls, most))])
            return bool(calls < most)

        if not scheduler.transact(count):
            raise Halt(f"Today's {most:,} calls (NYT_DAILY_CALLS) are made; after midnight UTC, {_LATER}.")
        try:
            return await scheduler.client.request(request, retries)
        except OnHold as hold:
            raise Halt(self.hidden(f"{hold}; after {iso_time(hold.until)}, {_LATER}.")) from None
        except Refused as refusal:
            raise Halt(self.hidden(f"{self.host_name} cannot be asked: {refusal}.")) from None

    def _keep_out_of_logs(self) -> None:
        """The API takes the key only in the URL, which Scrapy and users' middlewares log in many places."""
        make_record = logging.getLogRecordFactory()

        def make_clean_record(*arguments: Any, **options: Any) -> logging.LogRecord:
            record = make_record(*arguments, **options)
            with suppress(Exception):  # a message that cannot be formatted is its handler's to report
                if self._key in (message := record.getMessage()):
                    record.msg, record.args = self.hidden(message), None
                if record.exc_info and self._key in (trace := logging.Formatter().formatException(record.exc_info)):
                    record.exc_info, record.exc_text = None, self.hidden(trace)
            return record

        logging.setLogRecordFactory(make_clean_record)
