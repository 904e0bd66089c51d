"""Decides on a queued page under a window: it is fetched, put behind others that may tell more, or skipped."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import IntEnum
from typing import NamedTuple

from article_crawl.core import url_shapes
from article_crawl.core.records import LISTED, Hint, Outcome, Problem, Role, Route
from article_crawl.core.window import Window
from article_crawl.download.gate import NotYet
from article_crawl.frontier.admission import Admission, Source
from article_crawl.frontier.policy import priority
from article_crawl.frontier.policy.shapes import Standing
from article_crawl.frontier.policy.window.clues import DAWN, ZONES, Kind, Side, Span, is_spot_check, period_in
from article_crawl.frontier.policy.window.paging import Paging
from article_crawl.frontier.shape_ledger import ShapeLedger
from article_crawl.frontier.window.clue_ledger import Clue
from article_crawl.frontier.window.grounds import ADRIFT, BY_LASTMOD_ALONE, BY_ORDER, BY_PAGES, BY_SLUG_ALONE, NO_NEWS
from article_crawl.frontier.window.observer import Observer
from article_crawl.frontier.window.order_ledger import PAGE_SIZE
from article_crawl.store import Store
from article_crawl.store.pages import Page
from article_crawl.store.sequences import Part, Place, Run
from article_crawl.store.sites import Site

SAMPLED_LISTS = 3  # of one shape
SAMPLED_SECTIONS = 12  # of a shape that is not known for tags or authors; a section may have articles of its own
LONELY_DAYS = 366  # an address that is dated so far from all others may name an event
_LABEL = re.compile(r"/(?:tags?|authors?)/|\?(?:tag|author)=")  # never the only list of an article


class Stage(IntEnum):
    """Pages wait in this order behind all others, so that each is judged with as much as can be known."""

    PAGES_OF_LISTS = 1
    ARTICLES = 2
    OTHERS = 3
    NEAREST_ARTICLES = 4

    @property
    def rank(self) -> int:
        return priority.NEW_PAGES.stop + self


class Case(NamedTuple):
    page: Page
    site: Site
    window: Window
    span: Span
    now: float


_Verdict = Problem | NotYet | None  # None to fetch


class Judge:
    def __init__(self, store: Store, admission: Admission, observer: Observer) -> None:
        self._store = store
        self._admission = admission
        self._observer = observer
        self._order = observer.order
        self._shapes = ShapeLedger(store)

    def decide(self, case: Case, *, is_busy: bool) -> _Verdict:
        """`is_busy` says that pages of its host are still being read."""
        page, is_picked = case.page, bool(self._store.queue.job)
        if page.role is Role.FEED:
            return self._of_feed(case)
        clues = self._observer.note_page(page, case.now)
        if page.role is Role.PAGE:  # an index may lag, so its word is only checked on a sitemap's entries
            clues = [each for each in clues if each.kind.kind != Kind.SITEMAP_LASTMOD]
        places = self._store.sequences.of_page(page.id)
        own = next((each for each in places if each.part == Part.LIST_PAGE), None)
        is_article = is_picked or (own is None and self._is_likely_article(page, places))
        if page.role is Role.PAGE and not is_article:  # a list is changed by more than its lastmod tells
            clues = [each for each in clues if each.kind.kind == Kind.CALENDAR]
        is_pointed_in = any(each.span.points_into(case.span) for each in clues)
        if not own and not _against(clues, case.span) and (is_pointed_in or is_picked or page.role is Role.SITEMAP):
            return None
        if (stage := self._stage(page, own, is_article)) and (page.priority or 0) < stage.rank:
            return self._put_behind(case, stage)
        if is_busy:
            return NotYet(None)
        if against := _against(clues, case.span):
            return self._by_clues(case, against, clues, places, is_article)
        if own:
            return self._of_list_page(case, own)
        if any(each.kind.kind == Kind.CALENDAR for each in clues) and not is_article:
            return None
        return self._of_article(case, places) if is_article else self._of_other(case)

    def _of_feed(self, case: Case) -> _Verdict:
        """That of a tag or a section only repeats its list."""
        if case.page.parent is None or self._is_from_seed(case.page):
            return None
        if (case.page.priority or 0) < Stage.OTHERS.rank:
            return self._put_behind(case, Stage.OTHERS)
        return Problem(Outcome.OUT_OF_WINDOW, NO_NEWS) if self._has_base(case) else None

    def _put_behind(self, case: Case, stage: Stage) -> NotYet:
        self._store.queue.move([case.page.id], stage.rank)
        return NotYet(case.now)

    def _is_from_seed(self, page: Page) -> bool:
        return page.parent is not None and self._store.pages.get(page.parent).role is Role.SEED

    def _is_likely_article(self, page: Page, places: Sequence[Place]) -> bool:
        if page.role is not Role.PAGE or url_shapes.is_listing(page.path):
            return False
        if page.listed_at or any(self._store.sequences.get(each.sequence).is_list for each in places):
            return True
        if url_shapes.is_calendar(page.path) and not page.routes & LISTED:  # a calendar's pages may pass for articles
            return False
        standing = self._shapes.outlook(page).standing
        has_look = Hint.ARTICLE in page.hints and (page.headline or Hint.ARTICLE in _hints_of(page.path))
        return standing is Standing.FRUITFUL or (bool(has_look) and standing is not Standing.BARREN)

    def _stage(self, page: Page, own: Place | None, is_article: bool) -> Stage | None:
        if own:
            return None if self._store.sequences.get(own.sequence).is_front else Stage.PAGES_OF_LISTS
        if is_article or page.role is Role.SITEMAP:
            return Stage.ARTICLES
        if page.routes & LISTED and not url_shapes.is_listing(page.path):
            # Two of a shape must be fetched to tell that it holds articles.
            return Stage.OTHERS if self._shapes.outlook(page).standing is Standing.BARREN else Stage.ARTICLES
        return Stage.OTHERS

    def _by_clues(
        self, case: Case, against: Sequence[Clue], clues: Sequence[Clue], places: Sequence[Place], is_article: bool
    ) -> _Verdict:
        proven = [each for each in against if each.record.is_proven]
        if not proven:
            return None
        clue = proven[0]
        side = clue.worth.side_of(case.span)
        others = [each.span for each in clues if each.span.side_of(case.span) is Side.WITHIN]
        if any(other.side_of(clue.worth) is not Side.WITHIN for other in others):
            return None  # they cannot both be right
        runs = [(self._store.sequences.get(each.sequence), each) for each in places if each.part == Part.ITEM]
        if any(self._order.is_among_window(run, place, clue.span, case.span) for run, place in runs):
            return None
        if is_article and all(self._is_unlikely(each, case) for each in proven):
            return None
        ground = _ground(case.page, proven)
        is_early = is_article and (case.page.priority or 0) < Stage.NEAREST_ARTICLES.rank
        if is_early and ground in (BY_LASTMOD_ALONE, BY_SLUG_ALONE) and runs:  # until its neighbours have their dates
            return self._put_behind(case, Stage.NEAREST_ARTICLES)
        # The nearest page on each side is fetched, as a chain of such pages may be the only way to the window.
        edge = case.span.first - 1 if side is Side.OLDER else case.span.last + 1
        may_lead = clue.kind.kind != Kind.SITEMAP_LASTMOD and not self._store.queue.job
        if may_lead and not self._store.clues.has_nearer(case.page.id, clue.kind.id, clue.span.last, edge):
            return self._put_behind(case, Stage.NEAREST_ARTICLES) if is_early else None
        self._observer.clues.count_skip(clue.kind)
        if (is_article or case.page.role is Role.SITEMAP) and is_spot_check(clue.kind.skips):
            return None
        return Problem(Outcome.OUT_OF_WINDOW, ground)

    def _is_unlikely(self, clue: Clue, case: Case) -> bool:
        """Whether an address names a day to come, or one far outside the life of its site."""
        if clue.kind.kind != Kind.ADDRESS:
            return False
        if clue.span.first > datetime.fromtimestamp(case.now, UTC).toordinal() + ZONES:
            return True
        day = clue.span.last
        return day < case.span.first and not self._store.clues.has_between(clue.kind.id, day + 1, day + LONELY_DAYS)

    def _of_article(self, case: Case, places: Sequence[Place]) -> _Verdict:
        """A list outweighs a sitemap and ids, as it has a backdated post where its date belongs."""
        if not places:
            return Problem(Outcome.OUT_OF_WINDOW, ADRIFT) if self._is_adrift(case) else None
        runs = [(self._store.sequences.get(each.sequence), each) for each in places]
        opinions = [(run, self._order.of_item(run, place, case.span)) for run, place in runs if run.is_list]
        probe = next((each.probe for _, each in opinions if each.probe), None)
        has_spine = self._order.has_spine(case.site.id, case.window)
        others = [(run, place) for run, place in runs if not run.is_list and (has_spine or not run.strays)]
        opinions += [(run, self._order.of_item(run, place, case.span)) for run, place in others]
        if any(each.side is Side.WITHIN for _, each in opinions):
            return None
        if not probe and (run := next((run for run, each in opinions if each.side), None)):
            return self._skip_by_order(run, BY_ORDER)
        probe = probe or next((each.probe for _, each in opinions if each.probe), None)
        if probe is None or probe == case.page.id:
            is_ruled_out = not opinions and self._is_adrift(case)
            return Problem(Outcome.OUT_OF_WINDOW, ADRIFT) if is_ruled_out else None
        self._admission.enqueue(self._store.pages.get(probe), priority.START, case.now)
        return NotYet(case.now)

    def _is_adrift(self, case: Case) -> bool:
        """Links from one article to the next would lead through the whole site."""
        page = case.page
        parent = self._store.pages.get(page.parent) if page.parent and page.routes is Route.LINK else None
        published = self._store.clues.published(parent.id) if parent and parent.outcome is Outcome.ARTICLE else None
        is_outside = published is not None and not case.window.holds(published)
        return is_outside and self._order.has_spine(case.site.id, case.window)

    def _of_list_page(self, case: Case, place: Place) -> _Verdict:
        run = self._store.sequences.get(place.sequence)
        is_listed = run.is_in_sitemap and self._store.coverage.has_sitemap(run.site)
        if is_listed and not run.is_front and self._has_base(case):
            return Problem(Outcome.OUT_OF_WINDOW, NO_NEWS)
        side, index = self._order.of_list_page(run, place.position, case.span)
        may_jump = run.step and case.site.scope.depth is None  # a jump would get round the limit
        is_only_list = not is_listed and (run.is_front or not self._has_base(case))
        if side and side == run.direction and may_jump and is_only_list:
            index = self._order.tail_probe(run)  # another section may follow, with dates that begin anew
        if side and index is None:
            return self._skip_by_order(run, BY_PAGES)
        if index is None or not may_jump or index == place.position // PAGE_SIZE:
            return None
        url, source = Paging(run.name, run.step).url_of(index), Source(case.page, Route.CONVENTION, case.page.depth)
        target = self._store.pages.at(url) or self._admission.add_special(
            url, Role.PAGE, run.site, Route.CONVENTION, case.now, source=source, rank=priority.LAST
        )
        self._store.sequences.add([(run.id, index * PAGE_SIZE, target.id, Part.LIST_PAGE)])
        if target.outcome is not Outcome.OUT_OF_WINDOW and (target.priority or 0) <= priority.START:
            return None
        self._admission.enqueue(target, priority.START, case.now)
        return NotYet(case.now)

    def _skip_by_order(self, run: Run, detail: str) -> Problem:
        if not run.has_skips:
            self._store.sequences.update(run.id, has_skips=1)
        return Problem(Outcome.OUT_OF_WINDOW, detail)

    def _of_other(self, case: Case) -> _Verdict:
        """Lists of tags, authors and the like are sampled. The sections that a seed links to are all read."""
        page = case.page
        is_label = _LABEL.search(page.path) or url_shapes.is_calendar(page.path)
        if self._is_from_seed(page) and not _LABEL.search(page.path):
            return None
        record, is_barren = self._observer.side_lists(page), self._shapes.outlook(page).standing is Standing.BARREN
        sample = SAMPLED_LISTS if is_label else SAMPLED_SECTIONS
        if not is_barren or record.checks < sample or record.late or not self._has_base(case):
            return None
        self._observer.clues.count_skip(record)
        return Problem(Outcome.OUT_OF_WINDOW, NO_NEWS)

    def _has_base(self, case: Case) -> bool:
        """Whether the front page's list, or sitemaps with dates, are known to reach back through the window."""
        if self._order.has_spine(case.site.id, case.window):
            return True
        kinds = (Kind.ADDRESS, Kind.SITEMAP_NAME)
        return case.span.first > DAWN and self._store.clues.sitemap_reaches(case.site.id, kinds, case.span.first - 1)


def _against(clues: Sequence[Clue], window: Span) -> list[Clue]:
    return [each for each in clues if each.worth.side_of(window) is not Side.WITHIN]


def _ground(page: Page, proven: Sequence[Clue]) -> str:
    kinds = {each.kind.kind for each in proven}
    if kinds <= {Kind.LASTMOD, Kind.SITEMAP_LASTMOD} and page.role is Role.PAGE:
        return BY_LASTMOD_ALONE
    if kinds == {Kind.ADDRESS} and period_in(page.path.rstrip("/").rpartition("/")[0] + "/") is None:
        return BY_SLUG_ALONE
    return f"by {proven[0].kind.kind}"


def _hints_of(path: str) -> Hint:
    return url_shapes.hints_for(path, "", False, "/")
