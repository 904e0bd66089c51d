"""Collects the clues to each page's date, and holds them against the articles that are fetched."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from article_crawl.core import url_shapes
from article_crawl.core.records import Role
from article_crawl.extraction.lists.teasers import Teaser
from article_crawl.frontier.policy.window.clues import DAWN, Kind, Record, Span, day_of, period_in
from article_crawl.store import Store
from article_crawl.store.clues import ClueKind
from article_crawl.store.pages import Page

_HANDED_DOWN = (Kind.CALENDAR, Kind.SITEMAP_NAME, Kind.SITEMAP_LASTMOD)


class Clue(NamedTuple):
    kind: ClueKind
    span: Span

    @property
    def record(self) -> Record:
        return Record(self.kind.checks, self.kind.early, self.kind.late)

    @property
    def worth(self) -> Span:
        return self.record.widen(self.span)


class Checked(NamedTuple):
    """What an article has done to the kinds of its clues."""

    has_undermined: bool  # pages were skipped on a word that is now worth less
    redated: list[int]  # the kinds that have become exact, or have ceased to be


class ClueLedger:
    def __init__(self, store: Store) -> None:
        self._clues = store.clues

    def of_page(self, page: Page, teaser: Teaser | None = None) -> tuple[list[Clue], list[Clue]]:
        """All its clues, and those of them that are new. What its row and its teaser say is recorded first."""
        stored = {kind.id: Clue(kind, Span(*days)) for kind, *days in self._clues.of_page(page.id)}
        new = []
        for name, place, span in _own_clues(page, teaser):
            kind = self._clues.kind(page.site, name, place)
            known = stored.get(kind.id)
            clue = Clue(kind, span.joined(known.span) if known else span)
            if clue != known:
                self._clues.save([page.id], kind.id, *clue.span)
                stored[kind.id] = clue
                new.append(clue)
        return list(stored.values()), new

    def hand_down(self, container: Page, pages: Sequence[int], *, is_reread: bool = False) -> list[Clue]:
        """The date of a sitemap or a calendar's page is a clue to its entries, which is how it gets checked.

        An index may lag behind a sitemap that is read again, so its lastmod says nothing then.
        """
        clues = [each for each in self.of_page(container)[0] if each.kind.kind in _HANDED_DOWN]
        clues = [each for each in clues if not (is_reread and each.kind.kind == Kind.SITEMAP_LASTMOD)]
        for clue in clues:
            self._clues.save(pages, clue.kind.id, *clue.span)
        return clues

    def check(self, clues: Sequence[Clue], day: int) -> Checked:
        has_undermined, redated = False, []
        for clue in clues:
            kind = self._clues.get_kind(clue.kind.id)
            before = Clue(kind, clue.span).record
            after = before.after(clue.span, day)
            self._clues.update_kind(kind.id, **after._asdict(), is_exact=+after.is_exact)
            has_undermined |= kind.skips > 0 and after.widen(clue.span) != before.widen(clue.span)
            redated += [kind.id] if after.is_exact != before.is_exact else []
        return Checked(has_undermined, redated)

    def count_skip(self, kind: ClueKind) -> None:
        self._clues.update_kind(kind.id, skips=kind.skips + 1)


def _own_clues(page: Page, teaser: Teaser | None) -> list[tuple[Kind, str, Span]]:
    """Each with the part of the site that its kind's record is about."""
    is_sitemap, directory = page.role is Role.SITEMAP, url_shapes.directory_above(page.path)
    clues = []
    if period := period_in(page.path):
        shape = url_shapes.template(page.path)[: url_shapes.LONGEST_DIRECTORY]
        if is_sitemap:
            clues.append((Kind.SITEMAP_NAME, shape, period))
        elif is_dated_list(page.path):
            clues.append((Kind.CALENDAR, url_shapes.directory(page.path), period))
        else:
            clues.append((Kind.ADDRESS, directory, period))
    if page.lastmod is not None and page.lastmod > 0:  # an edit may come after the publication, but not before
        edited = Span(DAWN, datetime.fromtimestamp(page.lastmod, UTC).toordinal())
        clues.append((Kind.SITEMAP_LASTMOD, "", edited) if is_sitemap else (Kind.LASTMOD, directory, edited))
    if page.listed_at:
        clues.append((Kind.LISTED, "", Span(day := day_of(page.listed_at), day)))
    if teaser and teaser.last:
        span = Span(teaser.first.toordinal() if teaser.first else DAWN, teaser.last.toordinal())
        clues.append((Kind.BESIDE if teaser.first else Kind.UPDATED, "", span))
    return clues


def is_dated_list(path: str) -> bool:
    """For a path that names a period: whether it names nothing within it."""
    is_year = (name := path.rstrip("/")[-5:])[1:].isdigit() and name[0] in "/="
    return url_shapes.is_calendar(path) or url_shapes.is_listing(path) or (is_year and period_in(path[:-5]) is None)
