"""How a URL was found, and why it was or was not fetched."""

from collections.abc import Iterator

from article_crawl.analysis import wording
from article_crawl.core.config import Config
from article_crawl.core.records import COOKIES_ADVICE, PICKED, Outcome, Rendering, Role, Route
from article_crawl.core.urls import site_name, split_url
from article_crawl.frontier.planning import load_planner
from article_crawl.frontier.policy import timing
from article_crawl.frontier.rules_file import read_rules
from article_crawl.store import Store
from article_crawl.store.pages import Page
from article_crawl.store.queue import OUT
from article_crawl.store.suspects import Effect

LONGEST_TRAIL = 10
_FOUND = {
    Route.LINK: "by a link on",
    Route.SITEMAP: "in the sitemap",
    Route.FEED: "in the feed",
    Route.ROBOTS: "in",
    Route.SEED: "as a seed",
    Route.SEARCH: "as a search result",
    Route.LIST: "in a URL list",
    Route.INGEST: "in an ingested file",
    Route.CONVENTION: "by trying the usual address",
}
_WITHOUT_SOURCE = Route.SEED | Route.CONVENTION | Route.INGEST | PICKED
_RENDERING = {
    Rendering.RENDERED: "rendered",
    Rendering.SKIPPED: "not rendered, as that failed or has added nothing to such pages; RENDER_ALWAYS forces it",
    Rendering.WANTED: "not rendered yet, as there was no browser",
}


def explain(store: Store, config: Config, url: str, now: float) -> list[tuple[str, str]]:
    """Labelled facts, in the order to show them. `url` is normalized."""
    page = store.pages.at(url) or store.pages.at(url, Role.ROBOTS)
    if page is None:
        return [("URL", url), ("Outcome", _never_seen(store, url))]
    last = store.fetches.get(page.id)
    facts = [("URL", page.url), ("Outcome", f"{page.outcome.label}: {page.outcome.meaning}")]
    if detail := last.detail or _scope_detail(store, page):
        facts.append(("Detail", detail))
    if (suspect := store.suspects.get(page.id)) and suspect.effect == Effect.BLOCKED:
        facts.append(("Blocked", f"since {wording.local_time(suspect.seen_at)}; {COOKIES_ADVICE}"))
    if last.next_try is not None and not page.is_pending:
        facts.append(
            (
                "Next try",
                f"by a recrawl from {wording.local_time(max(last.next_try, now))}, or by the next crawl of its site",
            )
        )
    if last.target is not None:
        target = store.pages.get(last.target)
        facts.append(("Leads to", f"{target.url} ({target.outcome.label})"))
    if page.is_pending:
        facts.append(("Queue", _place_in_queue(store, page, last.retry_at, now)))
    facts.append(("Found", f"{wording.local_time(page.found_at)}, {_how_found(store, page)}"))
    facts += [("", step) for step in _trail(store, page)]
    facts.append(("Routes", ", ".join(page.routes.labels)))
    if last.fetched_at is not None:
        answer = f"HTTP {last.status}" if last.status else "ingested" if Route.INGEST in page.routes else "no answer"
        facts.append(("Fetched", f"{wording.local_time(last.fetched_at)}, {answer}"))
    if last.rendering in _RENDERING and page.outcome.has_document:
        facts.append(("Browser", _RENDERING[Rendering(last.rendering)]))
    if last.warc_file:
        facts.append(("Archive", f"{last.warc_file} at byte {last.warc_offset}"))
    if page.outcome.has_document and store.documents.get(page.id):
        record = store.documents.record(page.id)
        facts.append(("Title", record["title"] or "none"))
        evidence = f" ({record['published_method']}: {record['published_evidence']})" if record["published"] else ""
        facts.append(("Published", f"{record['published'] or 'no date'}{evidence}"))
        if record["is_partial"]:
            facts.append(("Partial", f"the site gave only a part of its text; {COOKIES_ADVICE}"))
        facts.append(("Version", f"{record['version']}, fetched {record['fetched_at']}"))
    return [*facts, *_revisit_facts(store, config, page, now)]


def _revisit_facts(store: Store, config: Config, page: Page, now: float) -> Iterator[tuple[str, str]]:
    rule, plan = read_rules(config.recrawl_rules).match(page.url), store.plans.get(page.id)
    if rule:
        yield "Rule", f"line {rule.line}: {rule.pattern}  {rule.action}"
    if plan is None:
        return
    planner = load_planner(store, config, now)
    if not rule:
        yield "Rule", f"none, so the {config.recrawl_policy} policy decides, within {planner.budget:,.0f} fetches a day"
    rate = planner.change_rate(plan, plan.visited_at)
    yield "Rate", f"{rate:.3g} changes a day by estimate, or one in {wording.duration(timing.DAY / rate)}"
    is_hastened = store.plans.prompt(page.id).hastens and not timing.is_fixed(rule)
    if page.is_pending or is_hastened:
        when = "it is in the queue" if page.is_pending else "in the next recrawl, as its lastmod has changed"
        yield "Next visit", when
        return
    if rule and timing.overrules_policy(rule):  # the table may have been edited since the last run
        due = timing.due_by_rule(rule, plan, planner)
    else:
        due = now if plan.value is not None else plan.due or planner.replan(plan, now).due
    wait = "due now" if due is not None and due <= now else f"in {wording.duration((due or now) - now)}"
    yield "Next visit", "never" if due is None else f"{wording.local_time(due)} ({wait})"


def _never_seen(store: Store, url: str) -> str:
    name = site_name(split_url(url)[1])
    site = store.sites.named(name)
    if site is None:
        return f"never seen, and {name} is not one of the crawled sites"
    waiting = store.tallies.of_site(site.id)[Outcome.WAITING]
    rest = f"; {wording.counted(waiting, 'URL')} of its site still waiting may lead to it" if waiting else ""
    return f"never seen: no page, sitemap or feed that was read leads to it{rest}"


def _scope_detail(store: Store, page: Page) -> str | None:
    scope = store.sites.get(page.site).scope
    if page.outcome is Outcome.TOO_DEEP:
        return f"it is at depth {page.depth}, and the limit is {scope.depth}"
    if page.outcome is Outcome.EXCLUDED:
        return ", ".join(f"{name}={pattern}" for name in ("include", "exclude") if (pattern := getattr(scope, name)))
    if page.outcome is Outcome.TRAP:
        return "its address repeats itself, or is too long"
    return None


def _place_in_queue(store: Store, page: Page, retry_at: float | None, now: float) -> str:
    if retry_at is not None:
        return f"to be tried again from {wording.local_time(retry_at)}"
    if page.priority == OUT:
        return "being fetched, or was when the crawl was killed"
    hold = next((hold for hold in store.queue.holds(now) if hold.lane == page.lane), None)
    return wording.held(hold) if hold else "its turn has not come yet"


def _how_found(store: Store, page: Page) -> str:
    if page.parent is None:
        return _FOUND[page.first_route]
    parent = store.pages.get(page.parent)
    if store.fetches.get(parent.id).target == page.id:
        is_original = parent.outcome in (Outcome.ALIAS, Outcome.COPY, Outcome.ARTICLE)
        way = "as the original of" if is_original else "by a redirect from"
    else:
        way = "from" if page.first_route in _WITHOUT_SOURCE else _FOUND[page.first_route]
    return f"{way} {parent.url}"


def _trail(store: Store, page: Page) -> list[str]:
    steps: list[str] = []
    while page.parent is not None:
        if len(steps) == LONGEST_TRAIL:
            return [*steps, "and so on"]
        page = store.pages.get(page.parent)
        steps.append(f"which was found {_how_found(store, page)}")
    return steps
