"""Counts by site and outcome."""

from collections import Counter
from typing import Any

from article_crawl.analysis import wording
from article_crawl.analysis.quality import quality, quality_lines
from article_crawl.analysis.summary import hold_as_json
from article_crawl.core.records import Outcome, count_articles, iso_time
from article_crawl.frontier.planning import count_due
from article_crawl.store import Store
from article_crawl.store.postgres.workers import Workers

SHOWN = 10


def status(store: Store, now: float, most_sites: int | None = None) -> dict[str, Any]:
    """With `most_sites`, the largest come first."""
    counts, due = store.tallies.by_site(), store.plans.next_due()
    shown = list(counts.items())
    if most_sites is not None:
        shown = sorted(shown, key=lambda each: -each[1][Outcome.ARTICLE] - each[1][Outcome.WAITING])[:most_sites]
    return {
        "sites": [{"site": name, **_counts(outcomes), **quality(store, site)} for (site, name), outcomes in shown],
        "site_count": len(counts),
        "total": _counts(sum(counts.values(), Counter[Outcome]())),
        "revisits": {"due": count_due(store, now), "next_due": iso_time(due) if due else None},
        "jobs": [
            {"name": job.name, "urls": job.picked, "summary": (job.state or {}).get("summary") or []}
            for job in store.jobs.all()
        ],
        "workers": [worker.name for worker in Workers(store.database).alive(now)] if store.database.is_shared else [],
        "holds": [hold_as_json(hold) for hold in store.queue.holds(now)],
        "latest_failures": [
            {"url": page.url, "outcome": page.outcome.label, "detail": detail}
            for page, detail in store.pages.failures(SHOWN)
        ],
    }


def status_lines(report: dict[str, Any]) -> list[str]:
    lines = []
    totals = [{"site": "All sites", **report["total"]}] if len(report["sites"]) > 1 else []
    for site in report["sites"] + totals:
        lines.append(f"{site['site']}: {wording.counted(site['urls'], 'URL')}")
        for label, count in site["outcomes"].items():
            lines.append(f"  {count:>10,}  {label:<18} {Outcome[label.upper()].meaning}")
        lines += [*(quality_lines(site) if "found" in site else ()), ""]
    revisits = report["revisits"]
    if revisits["due"] or revisits["next_due"]:
        lines.append(
            f"Revisits: {revisits['due']:,} due" if revisits["due"] else f"Next revisit: {revisits['next_due']}"
        )
    for job in report["jobs"]:
        lines += job["summary"] or [f"Search {job['name']}: not begun"]
    if workers := report["workers"]:
        lines.append(f"{wording.counted(len(workers), 'worker')} at it: {', '.join(workers[:SHOWN])}")
    if report["holds"]:
        lines.append("On hold:")
        for hold in report["holds"][:SHOWN]:
            lines.append(f"  {hold['host']}{' until ' + hold['until'] if hold['until'] else ''}: {hold['reason']}")
        if len(report["holds"]) > SHOWN:
            lines.append(f"  and {len(report['holds']) - SHOWN:,} more; --json lists all")
    if report["latest_failures"]:
        lines.append("Latest failures:")
        lines += [f"  {failure['url']}: {failure['detail']}" for failure in report["latest_failures"]]
    return lines or ["The crawl is empty."]


def _counts(outcomes: Counter[Outcome]) -> dict[str, Any]:
    return {
        "urls": outcomes.total(),
        "articles": count_articles(outcomes),
        "outcomes": {outcome.label: count for outcome, count in sorted(outcomes.items())},
    }
