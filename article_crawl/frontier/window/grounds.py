"""Why pages are skipped, as their details say it, and which of these grounds are guesses on a site."""

from collections.abc import Iterator

from article_crawl.frontier.policy.window.clues import Kind, Record
from article_crawl.frontier.window.order_ledger import OrderLedger
from article_crawl.store import Store
from article_crawl.store.apis import ApiState
from article_crawl.store.sites import Site

ADRIFT = "only articles outside the window link to it, and the front page's list does not have it in the window"
BY_ORDER = "by the dates of its neighbours in a list, a sitemap or the order of ids"
BY_PAGES = "by the dates on the neighbouring pages of its list"
BY_LASTMOD_ALONE = "by its lastmod alone"  # that of a scheduled post is earlier than its publication
BY_SLUG_ALONE = "by the date in its slug alone"  # which may be that of an event
NO_NEWS = "a list that is not needed, as those that were tried added nothing"


def guesses(store: Store, site: Site) -> Iterator[str]:
    """The grounds that nothing on this site has checked."""
    api = store.apis.get(site.id)
    if api and api.is_trusted and api.state == ApiState.LISTED:
        return
    has_spine = OrderLedger(store).has_spine(site.id, site.scope.window)
    if not has_spine:
        yield from (BY_LASTMOD_ALONE, BY_SLUG_ALONE)
    beside = store.clues.find_kind(site.id, Kind.BESIDE)
    if not (
        has_spine and beside and Record(beside.checks, beside.early, beside.late).is_exact
    ):  # an undated list may go by updates
        yield from (BY_ORDER, ADRIFT)
    if not store.coverage.has_sitemap(site.id):
        yield from (BY_PAGES, NO_NEWS)
