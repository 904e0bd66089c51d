"""Notes the API that a site's pages name, and reads it beside the downloads."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scrapy.crawler import Crawler

from article_crawl.collection import Reader
from article_crawl.core.config import Config
from article_crawl.core.records import Outcome
from article_crawl.core.responses import Failure, Response
from article_crawl.core.workers.worker import WorkerFailure
from article_crawl.download.client import OnHold, Refused
from article_crawl.extraction.site_apis import mediawiki, software
from article_crawl.extraction.site_apis.steps import Post, Refusal, Reply, Step, Task
from article_crawl.frontier.api_ledger import ROUND_SECONDS, ApiLedger, endpoint_of
from article_crawl.frontier.messages import Lease, Mode
from article_crawl.frontier.scheduler import LEAD_POLL_SECONDS
from article_crawl.pipelines.api_texts import ApiTexts, ReadText
from article_crawl.pipelines.walks import Walks
from article_crawl.store.apis import SiteApi

logger = logging.getLogger(__name__)
_LASTING = (Outcome.DISALLOWED, Outcome.OFF_SITE, Outcome.PRIVATE_ADDRESS)


class ApiWalks(Walks):
    """The APIs that are due are in the store. One worker reads each, and the others wait in case it dies."""

    def __init__(self, crawler: Crawler, config: Config, reader: Reader) -> None:
        super().__init__(crawler)
        self._config = config
        self._reader = reader
        self._texts = ApiTexts(crawler, config, reader)

    @property
    def _ledger(self) -> ApiLedger:
        return self._scheduler.backend.apis

    def consider(self, lease: Lease, response: Response) -> None:
        """Call it before the page is read, so that no link of it is fetched in vain."""
        found = software.find_api(response) if self._is_on and lease.role.is_page else None
        if found and self._scheduler.backend.store.apis.get(lease.site) is None:
            self._scheduler.transact(lambda _: self._ledger.note(lease.page, lease.site, found), lease.site)
            self._start_due()

    async def close(self) -> None:
        await super().close()
        await self._texts.close()

    def _begin(self) -> None:
        self._scheduler.backend.transact(self._ledger.begin_rounds)
        self._start_due()
        if self._scheduler.backend.mode is Mode.FOREVER:
            self._spawn(self._keep_finding(partial(self._ledger.begin_rounds, rest=ROUND_SECONDS)))

    def _start_due(self) -> None:
        for site in self._scheduler.backend.store.apis.due(self._config.concurrency) if self._is_on else ():
            if site not in self._walking and len(self._walking) < self._config.concurrency:
                self._walking.add(site)
                self._spawn(self._attend(site))

    async def _attend(self, site: int) -> None:
        scheduler = self._scheduler
        with scheduler.stopping_on_error():
            await asyncio.sleep(0)  # the engine may be yet to start
            while (row := scheduler.backend.store.apis.get(site)) and row.is_due:
                if api := scheduler.backend.transact(partial(self._ledger.claim, site), site):
                    await self._take_step(api)
                else:
                    await asyncio.sleep(LEAD_POLL_SECONDS)
            self._walking.remove(site)
            self._start_due()

    async def _take_step(self, api: SiteApi) -> None:
        step = Step(*api.steps[0])
        if step.task == Task.SWEEP:
            self._commit(api, lambda own, now: self._ledger.advance(own, Reply(), (), now))
            await asyncio.sleep(0)
            return
        answer = await self._fetch(api, software.url_of(endpoint_of(api), step))
        reply = await self._read(api, step, answer) if isinstance(answer, Response) else answer
        if isinstance(reply, Refusal):
            self._fail(api, reply)
            return
        assert isinstance(answer, Response)
        posts, texts = self._ledger.wanted(api, reply), []
        if api.wants_text and api.software == software.MEDIAWIKI:
            for post in posts:
                if refusal := await self._take_wiki_page(api, post):
                    self._fail(api, refusal)
                    return
            posts = ()
        elif api.wants_text:
            wanted = [post for post in posts if self._texts.is_wanted(api, post)]
            texts = await asyncio.gather(*(self._texts.read(post, answer) for post in wanted))

        def advance(own: SiteApi, now: float) -> None:
            self._ledger.advance(own, reply, posts, now)
            self._texts.save(texts, now)

        self._commit(api, advance)

    async def _take_wiki_page(self, api: SiteApi, post: Post) -> Refusal | None:
        """Each is committed by itself, as each costs a request."""
        texts: list[ReadText] = []
        if self._texts.is_wanted(api, post):
            answer = await self._fetch(api, mediawiki.text_url(endpoint_of(api), post))
            if isinstance(answer, Refusal):
                return answer
            try:
                text = await self._reader.pool.run(software.read_wiki_text, endpoint_of(api), post, answer.body)
            except WorkerFailure:
                text = None
            texts.append(await self._texts.read(replace(post, text=text), answer))

        def take(own: SiteApi, now: float) -> None:
            self._ledger.take(own, [post], now)
            self._texts.save(texts, now)

        self._commit(api, take)
        await asyncio.sleep(0)
        return None

    def _commit(self, claimed: SiteApi, work: Callable[[SiteApi, float], None]) -> None:
        def if_own(now: float) -> None:
            if api := self._ledger.still_own(claimed):
                work(api, now)

        self._scheduler.transact(if_own, claimed.site)

    def _fail(self, api: SiteApi, refusal: Refusal) -> None:
        if not self._crawler.crawling:  # it may have failed for that
            raise asyncio.CancelledError
        logger.info("The API at %s cannot be read: %s.", api.root, refusal.cause)
        self._commit(api, lambda own, now: self._ledger.fail(own, refusal, now))

    async def _fetch(self, api: SiteApi, url: str) -> Response | Refusal:
        origin = self._scheduler.backend.store.pages.get(api.page).url
        try:
            answer, _ = await self._scheduler.client.fetch_within_site(url, origin=origin)
        except OnHold as hold:
            return Refusal(str(hold), is_temporary=True)
        except Refused as refused:
            problem = refused.problem
        else:
            self._crawler.stats.inc_value("api/replies")
            if not isinstance(answer, Failure):
                return answer
            problem = answer.problem
        return Refusal(problem.detail or problem.outcome.meaning, is_temporary=problem.outcome not in _LASTING)

    async def _read(self, api: SiteApi, step: Step, response: Response) -> Reply | Refusal:
        try:
            return await self._reader.pool.run(software.read_reply, endpoint_of(api), step, response)
        except WorkerFailure as failure:
            return Refusal(f"its reply could not be read: {failure}", is_temporary=True)
