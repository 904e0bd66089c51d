"""One open page."""

import asyncio
import time
from collections.abc import Callable
from email.utils import formatdate
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from article_crawl.core.responses import Response
from article_crawl.download.browser.failures import RenderFailure
from article_crawl.download.browser.relay import Relay

if TYPE_CHECKING:
    from playwright.async_api import Page

    from article_crawl.download.browser.session import Session

POLL_SECONDS = 0.1
IDLE_POLL_SECONDS = 0.3
QUIET_SECONDS = 0.3
STEP_SECONDS = 0.05
MOST_STEPS = 12
BUSY_SECONDS = 5  # a ticker, or a request that is held open, is waited for this long
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text("utf-8")
_STATE = "[document.readyState, document.body?.textContent.length, document.getElementsByTagName('*').length]"
_STEP_DOWN = "(top => (scrollBy({top: innerHeight, behavior: 'instant'}), scrollY > top))(scrollY)"
_NEXT_CHANGE = f"""(known) => new Promise((resolve) => {{
  const look = () => String({_STATE}) === String(known) ? setTimeout(look, {IDLE_POLL_SECONDS * 1000}) : resolve();
  look();
}})"""


class Tab:
    def __init__(self, session: "Session", page: "Page", relay: Relay, seconds: float, opened_at: float) -> None:
        self._session = session
        self._page = page
        self._seconds = seconds
        self.relay = relay
        self.opened_at = opened_at
        self.deadline = float("inf")  # for all calls together, besides each call's own

    @property
    def is_loading(self) -> bool:
        return self.relay.is_loading()

    @property
    def leaves_for(self) -> str | None:
        """Where the page last tried to go."""
        return self.relay.leaves_for

    @leaves_for.setter
    def leaves_for(self, url: str | None) -> None:
        self.relay.leaves_for = url

    @property
    def refused(self) -> Response | None:
        """The latest 403, 429 or 5xx that the page got from its own site."""
        return self.relay.refused

    @property
    def has_lost_request(self) -> bool:
        """Whether one to its own site got no answer."""
        return any(failure.is_own and failure.status is None for failure in self.relay.failures)

    def answer(self, url: str, now: float) -> Response:
        """What the host gate should learn from the page's requests."""
        if self.refused is None or self.refused.status == 403:  # sites answer that to any reader who is not signed in
            return Response(url, now, 200)
        return Response(url, now, self.refused.status, self.refused.headers)

    async def evaluate(self, script: str, argument: Any = None) -> Any:
        seconds = min(self._seconds, self.deadline - time.monotonic())
        return await self._session.call(self._page.evaluate(script, argument), seconds)

    async def state(self) -> tuple[Any, ...]:
        """Differs after the page has changed or got an answer."""
        return (*await self.evaluate(_STATE), self.relay.answered)

    async def settle(self, until: float | None = None) -> None:
        """Waits for the page to come to rest, but not beyond `until`, or half of the timeout."""
        began = changed_at = time.monotonic()
        until, state = until or began + self._seconds / 2, None
        while (now := time.monotonic()) < until and not self.leaves_for:
            before, state = state, await self.state()
            is_parsing = state[0] == "loading"
            is_restless = state != before and now < began + BUSY_SECONDS
            if is_parsing or is_restless or self.relay.is_loading(BUSY_SECONDS):
                changed_at = time.monotonic()
            elif now >= changed_at + QUIET_SECONDS:
                return
            await asyncio.sleep(POLL_SECONDS)

    async def changes(self, state: tuple[Any, ...], is_patient: Callable[[], bool]) -> bool:
        """Whether the page leaves this state in time. It watches itself, as a look from here wakes four processes."""
        if not is_patient():
            return False
        *shown, answered = state
        watch = asyncio.ensure_future(self.evaluate(_NEXT_CHANGE, shown))
        try:
            while is_patient() and self.relay.answered == answered:
                await asyncio.wait([watch], timeout=IDLE_POLL_SECONDS)
                if watch.done():
                    watch.result()
                    return True
        finally:
            watch.cancel()
        return await self.state() != state  # the page may have switched timers off

    async def scroll_to_end(self) -> None:
        await self.evaluate("scrollTo(0, document.documentElement.scrollHeight)")

    async def scroll_through(self) -> None:
        """A screen at a time, so that each part comes into sight."""
        for _ in range(MOST_STEPS):
            if not await self.evaluate(_STEP_DOWN):
                break
            await asyncio.sleep(STEP_SECONDS)
        await self.scroll_to_end()

    async def cookies(self) -> list[str]:
        """Those that scripts can read and set, each as in a Set-Cookie header."""
        lines = []
        for each in await self._session.call(self._page.context.cookies(), self._seconds):
            parts = [f"{each['name']}={each['value']}", f"Path={each['path']}"]
            parts += [f"Domain={each['domain']}"] * each["domain"].startswith(".") + ["Secure"] * each["secure"]
            parts += [f"Expires={formatdate(each['expires'], usegmt=True)}"] * (each["expires"] > 0)
            if not each["httpOnly"]:
                lines.append("; ".join(parts))
        return lines

    async def html(self, largest: int) -> bytes:
        """In UTF-8. 0 is no limit."""
        html = await self.evaluate(_SNAPSHOT, largest)
        if not isinstance(html, str):
            raise RenderFailure(f"it grew to more than {largest:,} characters")
        return html.encode(errors="replace")
