"""Tells an article from what stands in its place: a wall, a bot check, a notice, or a redirect to one.

One answer is refused if it looks like a notice or replaces a stored story. Any other that is not plainly its URL's own
is believed, but noted as a suspect. Once three unrelated URLs have given it, it is a wall, and is taken back.
"""

from dataclasses import replace
from itertools import chain

from article_crawl.collection import likeness
from article_crawl.collection.changes import changes_of
from article_crawl.collection.evidence import Evidence, is_dated, is_expected, lines_after_cut, mentions_promise, weigh
from article_crawl.collection.judging import Verdict
from article_crawl.collection.retraction import Retraction
from article_crawl.core.promises import are_related, is_home, unrelated
from article_crawl.core.records import Change, Document, Hint, Outcome, Role, Route
from article_crawl.core.responses import REDIRECT_STATUSES
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.similarity import fingerprint
from article_crawl.core.urls import site_name, split_url
from article_crawl.extraction.reading import PageReading
from article_crawl.store import Store
from article_crawl.store.documents import Stored
from article_crawl.store.pages import Page
from article_crawl.store.suspects import Effect, Suspect

WITNESSES = 3
LOOKED_AT = 30  # of the pages that gave one answer
DAY = 86400.0
WALL_MEMORY = 90 * DAY
LASTING = 2 * DAY  # a change that has stood this long, on a site that is otherwise well, is no bad day
FEW_REMOVALS = 0.2  # of a site's articles
RECENTLY = 3600
_REDIRECTING = (Outcome.REDIRECT, Outcome.REMOVED)
LIST_LINKS = 3
HEADLINE_CHARACTERS = 20
SAME_AS_OTHERS = "unrelated URLs give this same page"
REPLACED = "another page stands in the place of the stored article"
NO_LISTING = "a web page stands in the place of the feed or sitemap"
TO_FRONT_PAGE = "a redirect to the front page"
MOVED_TO_FRONT_PAGE = fingerprint("moved to the front page")


class StandIns:
    """Its methods that return a reason have blocked the page: what was stored of it stays, and nothing is added."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._suspects = store.suspects
        self._retraction = Retraction(store)

    def screen(self, page: Page, reading: PageReading, verdict: Verdict, now: float) -> Verdict | str:
        """The verdict as the site's other answers bear it out or correct it, or else why the page is blocked."""
        document = reading.document
        if verdict.change in (Change.SAME, Change.PARTIAL):
            self.unblock(page)
            return verdict
        stored = self._store.documents.get(page.id) if page.outcome is not Outcome.WAITING else None
        story = stored if stored and stored.is_article and self._differs(page, verdict, stored) else None
        evidence = weigh(page, document, story)
        if story and evidence.is_replaced and not reading.notice and (change := self._healed(page, document, story)):
            self._clear(page)
            return replace(verdict, change=change)
        if story and verdict.change is Change.EDITED and (added := lines_after_cut(document, story)) is not None:
            return self._screen_cut(page, verdict, likeness.of_cut(page.path, added), now)
        is_notice = self._is_misplaced_notice(page, reading, evidence, stored, story)
        was_listing = not page.role.is_page and page.outcome in (Outcome.LISTING, Outcome.BLOCKED)
        is_plain = evidence.is_own or reading.is_shell or document.is_partial or _is_list(page, reading, evidence)
        if is_plain and not is_notice and not was_listing:
            self._clear(page)
            return verdict

        alike = likeness.of_page(page.path, document, (link.url for link in reading.links))
        # A URL list may name any page, and a site's pages that are no articles may well be alike.
        is_any_page = Route.LIST in page.routes and not evidence.is_promised and Hint.ARTICLE not in page.hints
        is_suspicious = (evidence.is_expected and not is_any_page) or document.is_article or reading.notice is not None
        is_witness = is_suspicious and (evidence.is_promised or not is_dated(document))
        suspect = self._suspect(page, alike, Effect.EDITED if story else Effect.STORED, is_witness, now)
        if is_notice or self._is_wall(page, suspect, now):
            reason = reading.notice or SAME_AS_OTHERS
            if stored and not story and stored.is_article:  # what is stored is this very wall
                effect = Effect.EDITED if stored.version > 1 else Effect.STORED
                self._retraction.take_back(suspect._replace(effect=effect), reason, now)
            return self._block(page, suspect, reason, now, is_wall=True)
        is_lasting = suspect.seen_at <= now - LASTING and verdict.change is not Change.UNREADABLE
        if evidence.is_replaced and not (document.has_authors and is_dated(document)) and not is_lasting:
            return self._block(page, suspect, REPLACED, now, is_wall=False)
        if was_listing and not is_lasting:
            return self._block(page, suspect, NO_LISTING, now, is_wall=False)
        self.unblock(page)
        if verdict.change is not Change.UNREADABLE and not (stored and stored.is_article and not story):
            self._suspects.save(suspect)
            if is_witness and (story or not document.has_authors):
                changes_of(self._store).suspects.add(page.id)
        is_bare = not (stored or document.has_authors or is_dated(document))
        is_promised = evidence.is_expected and evidence.is_promised
        return replace(verdict, is_doubtful=is_bare and is_promised and not mentions_promise(page, document))

    def screen_redirect(self, page: Page, url: str, is_permanent: bool, is_site_well: bool, now: float) -> str | None:
        """Why a page that redirects is blocked, if it is. `is_site_well`: the site's latest answer was an article."""
        address, target = likeness.target_of(page.path, url), self._store.pages.at(url)
        _, host_name, path = split_url(address)
        is_to_home = is_home(path) and is_same_publisher(site_name(page.host_name), host_name)
        is_to_article = target and target.outcome is Outcome.ARTICLE and not self._suspects.get(target.id)
        is_innocent = page.role is not Role.PAGE or is_home(page.path) or not is_expected(page) or is_to_article
        is_to_wall = bool(target and target.outcome is Outcome.BLOCKED)
        is_still_walled = is_to_wall and page.outcome is Outcome.BLOCKED
        if (is_innocent and not is_still_walled) or (not is_to_home and are_related(page.path, path)):
            self.unblock(page)
            return None
        is_removal = is_permanent and page.outcome.is_story
        effect = Effect.REMOVED if is_removal else Effect.BLOCKED if page.outcome.is_story else Effect.STORED
        alike = MOVED_TO_FRONT_PAGE if is_removal and is_to_home else fingerprint("redirect", address)
        suspect = self._suspect(page, alike, effect, True, now)
        if page.outcome is Outcome.REMOVED or (is_removal and is_site_well and self._is_confirmed(suspect, now)):
            self._suspects.drop(page.id)
            return None
        if is_to_home and not is_innocent:
            return self._block(page, suspect, TO_FRONT_PAGE, now, is_wall=False)
        is_unseen = is_permanent and target is not None and target.outcome is Outcome.WAITING  # it may be the article
        if is_to_wall or (not is_unseen and self._is_wall(page, suspect, now)):
            return self._block(page, suspect, _redirect_to(address), now, is_wall=True)
        self._suspects.save(suspect)
        return None

    def screen_stored(self, page: Page, now: float) -> None:
        """For an article or copy that was stored before walls were recognized."""
        stored = self._store.documents.get(page.id)
        if stored and stored.is_article and stored.version == 1 and not stored.has_authors:
            evidence = weigh(page, stored, None)
            if not evidence.is_own and (evidence.is_promised or not is_dated(stored)):
                alike = likeness.of_page(page.path, stored, ())
                self._suspects.save(suspect := Suspect(page.id, page.site, alike, Effect.STORED, True, now))
                if self._is_wall(page, suspect, now):
                    self._take_back_all(suspect, SAME_AS_OTHERS, now)

    def unblock(self, page: Page) -> None:
        """The page has answered as itself."""
        if (known := self._known(page)) and known.effect in (Effect.BLOCKED, Effect.CUT):
            self._suspects.drop(page.id)
            if known.source and self._store.pages.get(known.source).outcome is Outcome.BLOCKED:
                changes_of(self._store).wanted[known.source] = False

    def forget_walls(self, page: Page) -> None:
        """For a page that has answered as itself, and so redirects no more."""
        if page.outcome is not Outcome.WAITING:
            self._retraction.forget_walls(page)

    def doubted_removals(self, site: int) -> list[int]:
        """The articles whose redirect to the front page may be a removal, if they are too few for a bad day."""
        most = max(2, int(FEW_REMOVALS * self._store.tallies.articles_of(site)))
        pages = self._suspects.blocked_articles(site, MOVED_TO_FRONT_PAGE, most + 1)
        return pages if len(pages) <= most else []

    def _known(self, page: Page) -> Suspect | None:
        return None if page.outcome is Outcome.WAITING else self._suspects.get(page.id)

    def _clear(self, page: Page) -> None:
        if page.outcome is not Outcome.WAITING:
            self.unblock(page)
            self._suspects.drop(page.id)

    def _differs(self, page: Page, verdict: Verdict, stored: Stored) -> bool:
        """Not if the archived response has shown that only the extractor has changed."""
        is_explained = verdict.change is Change.UPGRADED and self._store.fetches.get(page.id).location is not None
        return stored.content != verdict.document.content and not is_explained

    def _suspect(self, page: Page, alike: int, effect: Effect, is_witness: bool, now: float) -> Suspect:
        """With the effect that the answer will have if it is believed."""
        known = self._known(page)
        seen_at = known.seen_at if known and known.likeness == alike else now
        changed_at = self._store.documents.changed_at(page.id) if page.outcome.is_story else None
        source = known.source if known else self._redirector(page)
        return Suspect(page.id, page.site, alike, effect, is_witness, seen_at, changed_at, source)

    def _redirector(self, page: Page) -> int | None:
        """The page whose latest answer, a redirect, made this one known."""
        if page.parent is None or page.outcome is not Outcome.WAITING:
            return None
        last = self._store.fetches.get(page.parent)
        return page.parent if last.status in REDIRECT_STATUSES and page.found_at == int(last.fetched_at or 0) else None

    def _is_wall(self, page: Page, suspect: Suspect, now: float, memory: float = WALL_MEMORY) -> bool:
        others = self._suspects.witnesses(suspect.site, suspect.likeness, now - memory, LOOKED_AT)
        paths = chain([page.path] * suspect.is_witness, (self._store.pages.get(other).path for other in others))
        return len(others) >= WITNESSES - 1 and unrelated(paths, WITNESSES) == WITNESSES

    def _is_confirmed(self, suspect: Suspect, now: float) -> bool:
        """Whether a redirect that was refused before is a removal after all."""
        is_just_seen = now - RECENTLY < suspect.seen_at < now
        return suspect.seen_at <= now - LASTING or (
            is_just_seen and suspect.page in self.doubted_removals(suspect.site)
        )

    def _is_misplaced_notice(
        self, page: Page, reading: PageReading, evidence: Evidence, stored: Stored | None, story: Stored | None
    ) -> bool:
        """Whether a notice stands where something else belongs. The login page itself does not."""
        if reading.notice is None:
            return False
        if story or (stored and not stored.is_article and stored.title != reading.document.title):
            return True
        return evidence.is_expected and (not evidence.is_own or bool(self._sources(page)))

    def _healed(self, page: Page, document: Document, story: Stored) -> Change | None:
        """How to store the article, if it is the stored text that was a stand-in."""
        if story.has_authors:
            return None
        if story.version > 1:
            is_back = self._retraction.undo_edit(page, if_it_was=document)
            return Change.RESTATED if is_back else None
        keeps_promise = weigh(page, document, None).is_own and not mentions_promise(page, story)
        return Change.COMPLETED if keeps_promise or (is_dated(document) and not is_dated(story)) else None

    def _screen_cut(self, page: Page, verdict: Verdict, alike: int, now: float) -> Verdict:
        """One article that is cut short has been edited. Several that are cut alike are behind a paywall."""
        known, suspect = self._known(page), self._suspect(page, alike, Effect.EDITED, True, now)._replace(seen_at=now)
        was_cut = known is not None and known.effect == Effect.CUT and known.likeness == alike
        if not was_cut and not self._is_wall(page, suspect, now, LASTING):
            self._suspects.save(suspect)
            changes_of(self._store).suspects.add(page.id)
            return verdict
        self._suspects.save(suspect._replace(effect=Effect.CUT))
        for earlier in self._suspects.believed(page.site, alike):
            if earlier.seen_at >= now - LASTING:
                self._retraction.take_back(earlier, None, now)
        return replace(verdict, change=Change.PARTIAL)

    def _block(self, page: Page, suspect: Suspect, reason: str, now: float, *, is_wall: bool) -> str:
        """`is_wall`: the same answer is not to be believed from any other page either."""
        if is_wall:
            self._take_back_all(suspect, reason, now)
        self._suspects.save(suspect._replace(effect=Effect.BLOCKED))
        for source in self._sources(page):
            self._retraction.take_back(source, _redirect_to(page.url), now)
        self._block_source(suspect, now)
        return reason

    def _block_source(self, wall: Suspect, now: float) -> None:
        """A list that has led to a wall must be asked for again too, or its links are lost."""
        source, page = self._store.pages.get(wall.source or wall.page), self._store.pages.get(wall.page)
        if source.outcome is Outcome.REDIRECT and source.id != page.id and not are_related(source.path, page.path):
            suspect = Suspect(source.id, source.site, wall.likeness, Effect.STORED, False, now)
            self._retraction.take_back(suspect, _redirect_to(page.url), now)

    def _take_back_all(self, wall: Suspect, reason: str, now: float) -> None:
        for suspect in self._suspects.believed(wall.site, wall.likeness):
            self._retraction.take_back(suspect, reason, now)
            if self._store.pages.get(suspect.page).outcome is Outcome.BLOCKED:
                self._block_source(suspect, now)

    def _sources(self, page: Page) -> list[Suspect]:
        """The pages that were expected to be articles, and redirect here."""
        dependents = self._store.fetches.dependents(page.id)
        sources = (self._suspects.get(each) for each, outcome in dependents if outcome in _REDIRECTING)
        return [source for source in sources if source and source.effect != Effect.BLOCKED]


def _redirect_to(wall: str) -> str:
    return f"a redirect to {wall[:200]}, which is a wall"


def _is_list(page: Page, reading: PageReading, evidence: Evidence) -> bool:
    """Whether it is a list of headlines where one may be, so that a front page is no copy of itself."""
    if reading.document.is_article or (evidence.is_expected and page.role is not Role.SEED and not is_home(page.path)):
        return False
    headlines = sum(len(link.text) >= HEADLINE_CHARACTERS or is_home(page.path) for link in reading.links)
    return headlines >= LIST_LINKS
