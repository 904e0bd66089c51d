"""A list of results in the browser, which grows by a button or by scrolling."""

import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from article_crawl.core.config import Config
from article_crawl.download.browser import Tab
from article_crawl.sources.search_archive import wording
from article_crawl.sources.search_archive.cursor import StopReason

_LOOK_SECONDS = 0.2
_SILENT_TRIES = 2
_REFUSED_TRIES = 4


class Halt(NamedTuple):
    """Why a list grows no more."""

    reason: StopReason
    refusal: str = ""


def refusal_in(tab: Tab) -> str:
    if tab.refused is not None:
        return f"the archive answered HTTP {tab.refused.status}"
    return "a request of the page got no answer" if tab.has_lost_request else ""


@cache
def _script() -> str:
    return files(__package__).joinpath("page.js").read_text("utf-8")


class LiveList:
    def __init__(
        self,
        tab: Tab,
        result: str,
        button: str | None,
        config: Config,
        turn: Callable[[], AbstractAsyncContextManager[None]],
    ) -> None:
        self._tab = tab
        self._config = config
        self._turn = turn
        self._description = {"result": result, "button": button, "more": wording.MORE, "next": wording.NEXT}
        self.has_button = False  # an enabled "show more" button is on the page
        self._offers_more = False  # a button is there, though it may be disabled

    async def harvest(self, seconds: float = 0) -> list[str]:
        """The HTML of the results that have not been returned before, as soon as there are any."""
        answer = await self._run("harvest", seconds)
        self.has_button, self._offers_more = answer["hasButton"], answer["offersMore"]
        return list(answer["fresh"])

    async def grow(self) -> list[str] | Halt:
        """Clicks or scrolls, and returns the HTML of the new results. There are none if the page navigates away."""
        silences = refusals = 0
        is_offered, refusal = False, ""
        while silences < _SILENT_TRIES and refusals < _REFUSED_TRIES:
            async with self._turn():
                answer = await self._run("advance")
                is_clicked = answer["isClicked"]
                fresh = list(answer["fresh"]) or await self._await_answer(is_clicked)
                trouble = refusal_in(self._tab)
            if fresh or self._tab.leaves_for:
                return fresh
            if trouble:
                refusals, refusal = refusals + 1, trouble
            elif is_clicked or not self.has_button or is_offered:
                silences += 1
            is_offered = is_offered or is_clicked or self.has_button
        # A button that was disabled by the last results marks the end. One that a click leaves disabled does not.
        return Halt(StopReason.STUCK if refusal or (is_offered and self._offers_more) else StopReason.RAN_OUT, refusal)

    async def _await_answer(self, is_clicked: bool) -> list[str]:
        """Waits up to SEARCH_PATIENCE for new results, not counting the time in which a request is open."""
        tab, patience = self._tab, self._config.search_patience
        quiet_since = time.monotonic()
        deadline = quiet_since + patience + self._config.download_timeout
        while True:
            was_refused = refusal_in(tab) and not tab.is_loading
            fresh = await self.harvest(_LOOK_SECONDS)
            if fresh or was_refused or tab.leaves_for or (self.has_button and not is_clicked):
                return fresh
            now = time.monotonic()
            if tab.is_loading:
                quiet_since = now
            if now > min(quiet_since + patience, deadline):
                return []

    async def _run(self, action: str, seconds: float = 0) -> Any:
        return await self._tab.evaluate(_script(), self._description | {"action": action, "wait": 1000 * seconds})
