"""Says what a site's API is asked next, and takes in its replies. Call all within a transaction, unless it says not.

A round is a row of steps. The first round lists everything; later ones ask for the latest changes. If the API then
counts other than the posts that are known, spans of time are halved until the difference is found.
"""

import math
from collections.abc import Sequence

from article_crawl.core import url_shapes
from article_crawl.core.records import Outcome, Route
from article_crawl.core.scope import Scope
from article_crawl.core.urls import split_url
from article_crawl.extraction.site_apis import mediawiki, software, wordpress
from article_crawl.extraction.site_apis.steps import FIRST, LAST, Endpoint, Post, Refusal, Reply, Step, Task
from article_crawl.frontier.admission import Admission, Source
from article_crawl.frontier.api_trust import ApiTrust, fresh
from article_crawl.frontier.messages import Find, Mode
from article_crawl.frontier.outcomes import Outcomes
from article_crawl.frontier.revisits import Revisits
from article_crawl.store import Store
from article_crawl.store.apis import ApiState, KnownPost, SiteApi
from article_crawl.store.pages import Page
from article_crawl.store.postgres.queue import SharedQueue

DAY = 86400
ROUND_SECONDS = 900  # in a crawl that never ends
RELIST_SECONDS = 25 * DAY  # some wikis keep their changes for 30 days
_RESTS = {ApiState.OFF: 7 * DAY, ApiState.FAILED: 3600}  # in a recrawl
FAILURES_FORGIVEN = 2  # rounds in a row, of an API that has been listed
SHORT_SPAN = 300  # posts; listing them is as cheap as halving
SUDDEN_LOSS = 10  # posts, that no site deletes to the last
MOST_DIRECTORIES = 200


def endpoint_of(api: SiteApi) -> Endpoint:
    return Endpoint(api.software, api.root, api.wants_text, api.setup)


class ApiLedger:
    def __init__(
        self, store: Store, admission: Admission, revisits: Revisits, outcomes: Outcomes, trust: ApiTrust, mode: Mode
    ) -> None:
        self._store = store
        self._apis = store.apis
        self._admission = admission
        self._revisits = revisits
        self._outcomes = outcomes
        self._trust = trust
        self._mode = mode

    def note(self, page: int, site: int, found: Endpoint) -> None:
        """Call it before the page's links are admitted. A site has one API: the first that it names."""
        if self._apis.get(site) is None:
            self._apis.add(fresh(site, page, found, self._store.sites.get(site).scope))

    def begin_rounds(self, now: float, rest: float = 0) -> None:
        """For the APIs of this run that have had their rest. One that is off waits longer, except in `crawl site`."""
        for api in self._apis.resting(now - rest if rest else math.inf):
            is_resting = now < api.checked_at + _RESTS.get(ApiState(api.state), 0) or self._revisits.is_never(api.root)
            is_idle = api.state in (ApiState.UNASKED, ApiState.AT_PAGE_LIMIT)
            if is_idle or (self._mode is not Mode.COLLECT and is_resting):
                continue
            if not api.steps:  # else a round that failed goes on
                api.round += 1
                if api.state != ApiState.LISTED or now > api.listed_at + RELIST_SECONDS:
                    api.steps = [list(Step(Task.PARTS))]
                else:
                    window = self._store.sites.get(api.site).scope.window
                    api.steps = list(map(list, software.changes(endpoint_of(api), window, api.clock)))
                    api.clock = None
            api.is_due, api.checked_at = True, now
            self._apis.save(api)

    def claim(self, site: int, now: float) -> SiteApi | None:
        """None if it is not due, or another worker is at it."""
        api = self._apis.get(site)
        if api is None or not api.is_due:
            return None
        if api.walker != self._worker:
            if api.walker and self._store.database.is_shared and self._apis.is_at_work(api.walker, now):
                return None
            api.walker = self._worker
            self._apis.save(api)
        return api

    def still_own(self, claimed: SiteApi) -> SiteApi | None:
        """Its present state, unless another worker has taken over or the scope has changed."""
        api = self._apis.get(claimed.site)
        return api if api and (api.walker, api.steps[:1]) == (claimed.walker, claimed.steps[:1]) else None

    def is_news(self, site: int, post: Post, page: Page | None) -> bool:
        """Whether the collection may lack the post as it is now. It needs no transaction."""
        if page is None or not page.outcome.has_document or page.outcome is Outcome.REMOVED:
            return True
        known = self._apis.post(site, post.name)
        if known and known.stamp:
            return bool(post.stamp) and known.stamp != post.stamp
        captured_at = self._store.fetches.get(page.id).captured_at or 0
        return post.modified is not None and post.modified.timestamp() > captured_at

    def wanted(self, api: SiteApi, reply: Reply) -> Sequence[Post]:
        """A wiki's recent changes are to pages of any time, and not only the window's. It needs no transaction."""
        step = Step(*api.steps[0])
        if step.task in (Task.COUNT, Task.PEEK):
            return ()
        if step.task == Task.CHANGES and not step.part and self._store.sites.get(api.site).scope.window:
            return [post for post in reply.posts if self._apis.post(api.site, post.name)]
        return reply.posts

    def take(self, api: SiteApi, posts: Sequence[Post], now: float) -> None:
        """Queues the new posts, and has the edited ones visited."""
        pages, part = self._store.pages, Step(*api.steps[0]).part
        finds = [Find(post.url, published=post.published, modified=post.modified) for post in posts]
        self._admission.add_pages(finds, Source(pages.get(api.page), Route.API, 1), now)
        for post in posts:
            if (page := pages.at(post.url)) is None:
                continue
            known = self._apis.post(api.site, post.name)
            if page.outcome in (Outcome.REDUNDANT, Outcome.OUT_OF_WINDOW):
                self._admission.reconsider(page, now)
            elif not api.wants_text and (not known or known.stamp != post.stamp) and self.is_news(api.site, post, page):
                self._revisits.hasten(page)
            stamp = post.stamp or (known.stamp if known else "")
            self._apis.save_post(api, KnownPost(post.name, page.id, stamp), part, post.dated)
            if known and known.page != page.id:
                self._lose(api, known.page, now)
            api.listed += not known and (not page.outcome.is_skip or page.outcome is Outcome.REDUNDANT)
        if part != wordpress.PAGES:
            _note_directories(api, [post.url for post in posts])
        self._apis.save(api)

    def advance(self, api: SiteApi, reply: Reply, posts: Sequence[Post], now: float) -> None:
        """Takes the reply to the first step, with those of its posts that have not been taken yet."""
        step, scope = Step(*api.steps[0]), self._store.sites.get(api.site).scope
        whole = software.whole(endpoint_of(api), scope.window) if api.setup else []
        is_all = step._replace(task=Task.LIST, is_small=False) in whole
        if is_all and reply.total == 0 and self._count(api, step) > SUDDEN_LOSS:
            self.fail(api, Refusal("it no longer lists any post"), now)
            return
        if is_all and step.task == Task.LIST and reply.total is not None:
            api.totals[step.part] = reply.total
        last = self._apis.post(api.site, posts[-1].name) if posts else None
        has_caught_up = api.software == software.WORDPRESS and last is not None and last.stamp == posts[-1].stamp
        for known in filter(None, (self._apis.post(api.site, name) for name in reply.gone)):
            self._drop(api, known, now)
        self.take(api, posts, now)
        following: list[Step] = []
        if step.task == Task.PARTS:
            api.setup, api.clock, api.round = reply.setup, None, api.round + 1
            api.checked_at = api.listed_at = now
            following = software.whole(endpoint_of(api), scope.window)
        elif step.task == Task.LIST and reply.is_closed and api.setup:
            api.setup["parts"] = [part for part in api.setup["parts"] if part != step.part]
        elif step.task == Task.LIST:
            following = [reply.following or step._replace(task=Task.SWEEP, cursor=None)]
        elif step.task == Task.CHANGES:
            following = [reply.following] if reply.following and not has_caught_up else self._audit(api, step, reply)
        elif step.task == Task.COUNT:
            following = self._narrow(api, step, reply.total)
        elif step.task == Task.PEEK:
            _note_directories(api, [post.url for post in reply.posts])
        else:
            unseen = self._apis.unseen(api, step.part, step.after, step.before)
            for known in unseen:
                self._drop(api, known, now)
            if is_all and not unseen:
                count = self._count(api, step)
                api.surplus[step.part] = api.totals.pop(step.part, count) - count
            following = [step] if unseen else self._look_around(api, step, scope)
        api.clock, api.steps = api.clock or reply.clock, [*map(list, following), *api.steps[1:]]
        if api.steps and api.state != ApiState.LISTED and scope.max_pages and api.listed >= 2 * scope.max_pages:
            self._end(api, ApiState.AT_PAGE_LIMIT, "", now)
        elif api.steps:
            self._apis.save(api)
        else:
            api.failures = 0
            self._end(api, ApiState.LISTED, "", now)

    def fail(self, api: SiteApi, refusal: Refusal, now: float) -> None:
        step = Step(*api.steps[0])
        if refusal.is_temporary and step.task == Task.LIST and api.software == software.WORDPRESS and not step.is_small:
            cursor = {name: value for name, value in (step.cursor or {}).items() if name == "before"}
            api.steps[0] = list(step._replace(is_small=True, cursor=cursor or None))  # a hundred may be too many
            self._apis.save(api)
            return
        api.failures, api.checked_at = api.failures + 1, now
        if not refusal.is_temporary:
            api.steps = []
            self._end(api, ApiState.OFF, refusal.cause, now)
        elif api.state == ApiState.LISTED and api.failures <= FAILURES_FORGIVEN:
            api.is_due, api.walker, api.cause = False, None, refusal.cause
            self._apis.save(api)
        else:
            self._end(api, ApiState.FAILED, refusal.cause, now)

    @property
    def _worker(self) -> int:
        queue = self._store.queue
        return queue.worker.value if isinstance(queue, SharedQueue) else 0

    def _end(self, api: SiteApi, state: ApiState, cause: str, now: float) -> None:
        before = api.state, api.is_trusted
        api.state, api.cause, api.is_due, api.walker = state, cause[:200], False, None
        if state is ApiState.LISTED and api.software == software.WORDPRESS:
            self._weigh(api)
        if state is ApiState.LISTED and (before[0] != state or api.listed_at >= api.checked_at):
            self._trust.count_lacks(api)
        self._apis.save(api)
        if before != (state, api.is_trusted) and not api.wants_text:
            self._trust.release(api.site, now)

    def _weigh(self, api: SiteApi) -> None:
        """Holds the list against its own count. A custom type of which nothing is known has no pages."""
        counts = {part: self._apis.count(api.site, part, FIRST, LAST) for part in (api.setup or {})["parts"]}
        parts = [part for part, count in counts.items() if count or part == wordpress.POSTS]
        api.shortfall = sum(max(api.surplus.get(part, 0), 0) for part in parts)
        has_posts = any(count for part, count in counts.items() if part != wordpress.PAGES)
        api.is_window_empty = bool(self._store.sites.get(api.site).scope.window) and not has_posts

    def _count(self, api: SiteApi, step: Step) -> int:
        return self._apis.count(api.site, step.part, step.after, step.before)

    def _audit(self, api: SiteApi, step: Step, reply: Reply) -> list[Step]:
        """After the latest changes. A deleted post is not among them, and a scheduled one need not be."""
        if api.software != software.WORDPRESS or reply.is_closed:
            return []
        if reply.total is None:
            return [wordpress.probe(step, self._count(api, step))]
        surplus = reply.total - self._count(api, step)
        if surplus == api.surplus.get(step.part, 0):
            return []
        if (step.cursor or {}).get("is_audited"):  # so the rest are posts that it counts and hides
            api.surplus[step.part] = surplus
            return []
        # Counts that agree where they did not before may be a hidden post and a deleted one.
        search = self._narrow(api, step, reply.total) or [step._replace(task=Task.LIST, cursor=None, is_small=False)]
        return [*search, step._replace(cursor={"is_audited": True})]

    def _narrow(self, api: SiteApi, step: Step, total: int | None) -> list[Step]:
        is_probe = "offset" in (step.cursor or {})
        step, known = step._replace(task=Task.COUNT, cursor=None, is_small=False), self._count(api, step)
        if total is None or total == known:
            return []
        if known > SHORT_SPAN:
            middle = self._apis.nth_date(api.site, step.part, step.after, step.before, known // 2)
            halves = [(half, self._count(api, half)) for half in wordpress.halves(step, middle)]
            if all(count for _, count in halves):
                return [wordpress.probe(half, count) if is_probe else half for half, count in halves]
        return [step._replace(task=Task.LIST)]

    def _look_around(self, api: SiteApi, step: Step, scope: Scope) -> list[Step]:
        """What lies outside a window can only be told where it is known what a post's address looks like."""
        if api.software == software.MEDIAWIKI:
            _note_directories(api, list(filter(None, [mediawiki.address_of(endpoint_of(api), "Page")])))
        is_lost = scope.window and step.part == wordpress.POSTS and not api.directories and not api.wants_text
        return [Step(Task.PEEK, step.part)] if is_lost else []

    def _drop(self, api: SiteApi, post: KnownPost, now: float) -> None:
        self._apis.drop_post(api.site, post.name)
        self._lose(api, post.page, now)

    def _lose(self, api: SiteApi, page_id: int, now: float) -> None:
        """Its page says whether it is gone. The API's word is enough if pages are not wanted and it lists all."""
        page = self._store.pages.get(page_id)
        if page.outcome is not Outcome.ARTICLE or self._apis.lists(page_id) or self._revisits.is_never(page.url):
            return
        if api.wants_text and not self._store.sites.get(api.site).scope.window and not page.is_pending:
            self._outcomes.removed(page, now, detail="the site's API no longer lists it")
            self._outcomes.conclude(now)
        else:
            self._revisits.hasten(page)


def _note_directories(api: SiteApi, urls: Sequence[str]) -> None:
    found = (url_shapes.directory_above(split_url(url)[2]) for url in urls)
    api.directories = list(dict.fromkeys([*api.directories, *found]))[:MOST_DIRECTORIES]
