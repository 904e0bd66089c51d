"""The robots.txt gate, per RFC 9309. A crawl gets the files through its queue, and the checker fetches them itself."""

import asyncio
import re
import time
from collections import OrderedDict
from weakref import WeakValueDictionary

from scrapy import Request

from article_crawl.core.compression import unpack
from article_crawl.core.config import Config
from article_crawl.core.records import Outcome, Problem
from article_crawl.core.responses import GONE_STATUSES, Answer, Failure, Trust, http_error
from article_crawl.core.urls import join_url, split_url
from article_crawl.download import politeness
from article_crawl.download.client import Client, Refused, follow_redirects
from article_crawl.extraction.discovery import Robots
from article_crawl.store import Store

MOST_REDIRECTS = 5
LIFETIME = 86400.0
LAST_GOOD_LIFETIME = 30 * 86400.0  # of the known rules, while something else comes in the file's place
KEPT_BYTES = 512 * 1024  # a little more than is obeyed, so that a cut line is known as one
REMEMBERED_FILES = 256
DIRECT_LIFETIME = 3600
DIRECT_FAILURE_LIFETIME = 5
DISALLOWED = Problem(Outcome.DISALLOWED, Outcome.DISALLOWED.meaning)
_RULE = re.compile(
    rb"(?:dis{1,2}al{1,2}[oa]w|allow|crawl[-_ ]?delay|site-?maps?)(?:\s*:|\s+(?:[/*.\d]|http))", re.IGNORECASE
)
# Lines that set no rule for us, and are at home in a robots.txt all the same.
_NO_RULE = re.compile(rb"$|#|(?:user[-_ ]?agent|host|clean-param|content-signal|request-rate)\s*:", re.IGNORECASE)


def address_for(url: str) -> str:
    """The robots.txt that covers a URL."""
    is_secure, host_name, _ = split_url(url)
    return join_url(is_secure, host_name, "/robots.txt")


def means_absent(status: int) -> bool:
    """Whether an error says that there is no such file, which allows everything. Any other means keep out."""
    return not politeness.is_temporary(status)


def is_notice(body: bytes) -> bool:
    """Whether a successful answer is something else than a robots.txt. An empty file is one, and allows everything."""
    text = unpack(body, KEPT_BYTES).data.replace(b"\0", b"")
    lines = [line.strip(b" \t\xef\xbb\xbf\xfe\xff") for line in text.splitlines()]
    return not any(map(_RULE.match, lines)) and not all(map(_NO_RULE.match, lines))


def unreadable(outcome: Outcome, cause: str | None) -> Problem:
    return Problem(outcome, f"robots.txt cannot be read ({cause})")


def adopt(store: Store, config: Config, address: str, body: bytes) -> Robots:
    """Parses a host's file, and tells the host gate its Crawl-delay. It needs a transaction."""
    rules = Robots(body, address, config.user_agent)
    store.hosts.update(store.hosts.ensure(split_url(address)[1]).id, crawl_delay=rules.crawl_delay or 0)
    return rules


class DirectRobots:
    """Fetches each file when it is first needed, and keeps the latest in memory. `store` is the client's gate's."""

    def __init__(self, client: Client, store: Store, config: Config) -> None:
        self._client = client
        self._store = store
        self._config = config
        self._fetching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._known: OrderedDict[str, tuple[float, Robots | Problem]] = OrderedDict()  # with their expiry
        self._last_good: dict[str, tuple[float, bytes]] = {}  # likewise, for the known files

    async def require_allowed(self, url: str, trust: Trust) -> None:
        """Raises Refused."""
        address = address_for(url)
        key = f"{trust} {address}"
        async with self._fetching.setdefault(key, asyncio.Lock()):
            expires, rules = self._known.pop(key, (0, DISALLOWED))
            if expires < time.monotonic():
                request = Request(address, meta={"trust": trust, "is_listing": True})
                rules = self._read(key, address, await follow_redirects(request, self._client.request, MOST_REDIRECTS))
                expires = time.monotonic() + (DIRECT_LIFETIME if isinstance(rules, Robots) else DIRECT_FAILURE_LIFETIME)
            self._known[key] = expires, rules
            if len(self._known) > REMEMBERED_FILES:
                self._last_good.pop(self._known.popitem(last=False)[0], None)
        if isinstance(rules, Problem) or not rules.allows(url):
            raise Refused(rules if isinstance(rules, Problem) else DISALLOWED)

    def _read(self, key: str, address: str, answer: Answer) -> Robots | Problem:
        if isinstance(answer, Failure):
            if answer.problem.outcome is not Outcome.HTTP_ERROR:  # redirects without end count as no file
                return answer.problem
        elif answer.is_success:
            if not is_notice(answer.body):
                self._last_good[key] = time.monotonic() + LAST_GOOD_LIFETIME, answer.body[:KEPT_BYTES]
        elif answer.status in GONE_STATUSES:
            self._last_good.pop(key, None)
        elif not means_absent(answer.status):
            return unreadable(Outcome.HTTP_ERROR, http_error(answer.status))
        expires, body = self._last_good.get(key, (0, b""))
        with self._store.transaction():
            return adopt(self._store, self._config, address, body if time.monotonic() < expires else b"")
