"""One driver and one Chromium, behind scrapy-playwright's handler. A broken session is thrown away whole."""

import asyncio
import itertools
import logging
import os
import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error, Page, Playwright, Route, async_playwright
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from article_crawl.download.browser.failures import BrowserLost, NoBrowser, RenderFailure
from article_crawl.download.browser.processes import ProcessTree, new_scratch_folder, running_drivers

logger = logging.getLogger(__name__)
T = TypeVar("T")

START_SECONDS = 60
CLOSE_SECONDS = 5
_LEFTOVER = re.compile(r"playwright/_impl/|Connection closed while reading from the driver")
# The browser has no network of its own: each request is either answered by the relay or fails.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class _Provider:
    """Hands scrapy-playwright the browser that the session has started."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def launch_browser(self) -> Browser:
        return self._browser

    async def close(self) -> None:
        """The session stops the driver."""


class Session:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._names = map(str, itertools.count())
        self._playwright: Playwright | None = None
        self._handler: ScrapyPlaywrightDownloadHandler | None = None
        self._scratch = new_scratch_folder()
        self._lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.processes = ProcessTree()
        self.tabs = 0

    @property
    def is_lost(self) -> bool:
        return self._lost.done()

    async def start(self, program: str) -> None:
        logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)  # we report what goes wrong with a page
        logging.getLogger("asyncio").addFilter(_is_not_from_lost_driver)
        others = running_drivers()
        try:
            async with asyncio.timeout(START_SECONDS):
                try:
                    self._playwright = await async_playwright().start()
                finally:
                    self.processes.adopt(running_drivers() - others)
                browser = await self._launch(self._playwright, program)
        except Exception as error:  # a driver that dies raises a bare Exception
            raise NoBrowser(f"{program} did not start ({_first_line(error)})") from error
        self.processes.look()
        browser.on("disconnected", lambda _: self.give_up("the browser ended"))
        self._handler = handler = ScrapyPlaywrightDownloadHandler(self._crawler)
        handler.browser_provider = _Provider(browser)
        handler.config.target_closed_max_retries = 0

    async def _launch(self, playwright: Playwright, program: str) -> Browser:
        options: dict[str, Any] = {
            "executable_path": program,
            "args": _FLAGS,
            "artifacts_dir": self._scratch,
            "env": os.environ | {"TMPDIR": self._scratch},
            "handle_sigint": False,
        }
        if os.geteuid() != 0:  # Chromium has no sandbox for root
            try:
                return await playwright.chromium.launch(chromium_sandbox=True, **options)
            except Error as error:
                if "sandbox" not in error.message.lower():
                    raise
                logger.warning("This system gives Chromium no sandbox, so pages' scripts run without one.")
        return await playwright.chromium.launch(**options)

    def new_context(self) -> str:
        return next(self._names)

    async def show(
        self,
        url: str,
        context: str,
        answer: Callable[[Route], Awaitable[None]],
        user_agent: str,
        cookies: Sequence[Cookie],
    ) -> Page:
        """Opens a page in a context of its own, so that nothing that an earlier page's scripts stored is there."""

        async def take_over_requests(page: Page, request: Request) -> None:
            page.on("popup", lambda popup: popup.close())
            for cookie in cookies:
                domain = cookie.domain if cookie.domain_specified else urlsplit(url).hostname
                place: Any = {"domain": domain, "path": cookie.path, "secure": cookie.secure}
                with suppress(Error):  # one that Chromium refuses still goes with the page's requests
                    await page.context.add_cookies([{"name": cookie.name, "value": cookie.value or ""} | place])
            await page.route("**", answer)  # the latest route wins over the handler's own

        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context": context,
            "playwright_context_kwargs": {
                "user_agent": user_agent,
                "viewport": {"width": 1280, "height": 1024},
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_page_init_callback": take_over_requests,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
        }
        assert self._handler is not None
        request = Request(url, meta=meta)
        await self._handler.download_request(request)
        page: Page = request.meta["playwright_page"]
        return page

    async def call(self, work: Awaitable[T], seconds: float) -> T:
        """Playwright's own timeouts need a living driver, and some of its calls have none."""
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            waiting: list[asyncio.Future[Any]] = [task, self._lost]
            await asyncio.wait(waiting, timeout=max(seconds, 0), return_when=asyncio.FIRST_COMPLETED)
            if self.is_lost:
                raise BrowserLost(self._lost.result())
            if not task.done():
                raise RenderFailure("it was not ready within RENDER_TIMEOUT")
            if error := task.exception():
                raise RenderFailure(_first_line(error)) from error
            return task.result()
        finally:
            task.cancel()

    async def close_context(self, context: str) -> None:
        """This also tells a page that hangs from a browser that does."""
        if self.is_lost or self._handler is None:
            return
        try:
            wrapper = self._handler.context_wrappers.get(context)
            if wrapper is not None:
                await self.call(wrapper.context.close(), CLOSE_SECONDS)
                return
        except RenderFailure:
            pass
        self.give_up("the browser or its driver stopped answering")

    def give_up(self, cause: str) -> None:
        if not self.is_lost:
            self._lost.set_result(cause)
            self.processes.kill()

    def check(self) -> None:
        if self.is_lost:
            raise BrowserLost(self._lost.result())

    async def close(self) -> None:
        """A browser without a profile to keep has nothing to lose by being killed."""
        self.give_up("the browser was closed")
        try:
            if self._playwright:
                with suppress(Exception):
                    await asyncio.wait_for(self._playwright.stop(), CLOSE_SECONDS)
        finally:
            self.processes.remove_profiles()
            shutil.rmtree(self._scratch, ignore_errors=True)


def _is_not_from_lost_driver(record: logging.LogRecord) -> bool:
    """Playwright leaves tasks and futures behind when its driver is killed, and asyncio reports each."""
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, Error) or _LEFTOVER.search(record.getMessage()))


def _first_line(error: BaseException) -> str:
    return (str(error).strip().partition("\n")[0] or type(error).__name__)[:150]
