"""The state of a collection at a glance. It costs little however large that is."""

from collections import Counter
from typing import Any

from article_crawl.analysis.coverage import articles_per_month
from article_crawl.analysis.coverage_gaps import plausible_series
from article_crawl.analysis.status import status
from article_crawl.core.records import Outcome, iso_time
from article_crawl.store import Store

SITES = 50
RATE_SECONDS = 300
ACTIVE_SECONDS = 60


def overview(store: Store, now: float, site: str | None = None) -> dict[str, Any]:
    """`status`, with the largest sites only. `site` narrows the months."""
    report = status(store, now, most_sites=SITES)
    for counts in (*report["sites"], report["total"]):
        outcomes = {Outcome[label.upper()]: count for label, count in counts["outcomes"].items()}
        counts["waiting"] = outcomes.get(Outcome.WAITING, 0)
        counts["failed"] = sum(count for outcome, count in outcomes.items() if outcome.is_failure)
        counts["wanted"] = sum(count for outcome, count in outcomes.items() if not outcome.is_skip)
    months: Counter[str] = Counter()
    for counts in articles_per_month(store, [site] if site else []).values():
        months.update(counts)
    series = plausible_series(dict(sorted(months.items())), iso_time(now)[:7])
    fetches, first, last = store.fetches.since(now - RATE_SECONDS)
    return report | {
        "months": series,
        "outside_months": months.total() - sum(series.values()),
        "last_fetch": last,
        "is_active": last is not None and last > now - ACTIVE_SECONDS,
        "fetches_a_minute": 60 * fetches / max(now - first, 1) if first and last and last > now - ACTIVE_SECONDS else 0,
    }
