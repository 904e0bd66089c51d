"""Tells the two things that hold a queue up: a host that is paused, and the user's own max_pages."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from article_crawl.core.records import Outcome, count_towards_max_pages, iso_time
from article_crawl.store.queue import Hold
from article_crawl.store.sites import Site


def pauses(holds: Iterable[Hold]) -> list[Hold]:
    """Every hold has an end, except that for max_pages, which is no doing of the host's."""
    return [hold for hold in holds if hold.until]


def is_full(site: Site, outcomes: Counter[Outcome]) -> bool:
    """Whether max_pages keeps some of its URLs waiting."""
    limit = site.scope.max_pages
    return limit is not None and outcomes[Outcome.WAITING] > 0 and count_towards_max_pages(outcomes) >= limit


def hold_as_json(hold: Hold) -> dict[str, Any]:
    return {"host": hold.host, "reason": hold.reason, "until": iso_time(hold.until) if hold.until else None}
