"""Keeps the accounts that policy/rendering.py describes, and brings back the pages that missed their rendering."""

from article_crawl.core.config import Config
from article_crawl.core.records import Outcome
from article_crawl.core.url_shapes import directory_above
from article_crawl.core.urls import split_url
from article_crawl.download.chromium import NOT_FOUND, find_chromium
from article_crawl.frontier.admission import Admission
from article_crawl.frontier.messages import Trial
from article_crawl.frontier.policy import priority
from article_crawl.frontier.policy.rendering import KIND_PATIENCE, SITE_PATIENCE, WHOLE_SITE, Trials, is_worth_rendering
from article_crawl.store import Store
from article_crawl.store.pages import Page


class RenderLedger:
    def __init__(self, store: Store, config: Config, admission: Admission) -> None:
        self._store = store
        self._config = config
        self._admission = admission
        self.absence: str | None = None  # why this run has no browser

    def backlog(self) -> tuple[int, str] | None:
        count = len(self._store.fetches.wanting_browser()) if self.absence else 0
        return (count, self.absence) if count and self.absence else None

    def can_serve_missed(self) -> bool:
        """Whether this run would do better with the pages that needed a browser when there was none."""
        return self._config.render == "never" or find_chromium(self._config.browser_path) is not None

    def is_worth_rendering(self, site: int, url: str, shell: int | None) -> bool:
        trials = self._store.trials
        return is_worth_rendering(*(Trials(*trials.get(site, kind)) for kind in (_kind(url, shell), WHOLE_SITE)))

    def record(self, page: Page, trial: Trial, now: float) -> None:
        """Call it before the page's links are admitted, since links that were known anyway are no gain."""
        store, kind = self._store, _kind(page.url, trial.shell)
        has_gained = trial.adds_text or any(store.pages.at(url) is None for url in trial.added_links)
        before, of_site = Trials(*store.trials.get(page.site, kind)), Trials(*store.trials.get(page.site, WHOLE_SITE))
        if has_gained or before == Trials():
            store.trials.save(page.site, WHOLE_SITE, of_site.after(has_gained))
        store.trials.save(page.site, kind, before.after(has_gained))
        if has_gained and (before.misses > KIND_PATIENCE or of_site.misses > SITE_PATIENCE):
            for skipped in map(store.pages.get, store.fetches.skipped_shells(page.site)):
                if directory_above(skipped.path) == directory_above(page.path) and skipped.id != page.id:
                    self._fetch_again(skipped, now)

    def queue_missed(self, now: float) -> None:
        """Queues this run's pages that needed a browser when there was none."""
        store = self._store
        wanted = store.fetches.wanting_browser()
        if wanted and not self.can_serve_missed():
            self.absence = NOT_FOUND
            return
        pages = list(map(store.pages.get, wanted))
        for page in pages:
            self._fetch_again(page, now)
        # Empty shells may have closed a family that is fruitful after all.
        for host in {page.host for page in pages}:
            for page in store.pages.of_host(host, [Outcome.TRAP]):
                self._admission.reconsider(page, now)

    def _fetch_again(self, page: Page, now: float) -> None:
        self._store.fetches.save(page.id, etag=None, last_modified=None)
        self._admission.enqueue(page, priority.START, now)


def _kind(url: str, shell: int | None) -> str:
    return f"{directory_above(split_url(url)[2])} {shell}"
