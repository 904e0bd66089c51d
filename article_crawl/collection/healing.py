"""Mends a crawl that was made before walls were recognized. The migration from format 1 asks for it."""

import logging
from functools import partial

from article_crawl.collection.changes import changes_of
from article_crawl.collection.evidence import is_dated, is_expected, weigh
from article_crawl.collection.stand_ins import StandIns
from article_crawl.collection.witnesses import WITNESSES
from article_crawl.core.promises import are_related, is_home
from article_crawl.core.records import Outcome
from article_crawl.store import Store
from article_crawl.store.migrations import NEEDS_HEALING
from article_crawl.store.pages import Page

logger = logging.getLogger(__name__)


def heal(store: Store, now: float) -> None:
    """Withdraws the walls that were stored as articles, and has the pages that may be a bad hour's fetched again."""
    if not store.notes.get(NEEDS_HEALING):
        return
    for page_id, twins in store.suspects.unscreened():
        if (page := store.pages.get(page_id)).outcome in (Outcome.ARTICLE, Outcome.COPY):
            StandIns(store).screen_stored(page, now)
        if _is_doubtful(store, store.pages.get(page_id), twins):
            store.fetches.save(page_id, next_try=now, etag=None, last_modified=None)
    walls = changes_of(store).blocked
    for page_id in walls:
        store.fetches.save(page_id, next_try=now)
    if walls:
        message = "Withdrawn, and to be fetched again: %d stored pages that held a wall in place of their article."
        store.database.unit.after_commit.append(partial(logger.warning, message, len(walls)))
    walls.clear()  # they are no failures of this run
    store.notes.set(NEEDS_HEALING, None)


def _is_doubtful(store: Store, page: Page, twins: int) -> bool:
    if page.outcome in (Outcome.COPY, Outcome.REDIRECT, Outcome.REMOVED):
        if (target := store.fetches.get(page.id).target) is None:
            return False
        path = store.pages.get(target).path
        if page.outcome is Outcome.COPY:
            return not are_related(page.path, path)
        is_shared = twins >= WITNESSES and not are_related(page.path, path)
        return is_shared or (is_expected(page) and is_home(path) and not is_home(page.path))
    stored = store.documents.get(page.id)
    if stored is None or page.outcome not in (Outcome.PAGE, Outcome.ARTICLE):
        return False
    evidence = weigh(page, stored, None)
    if page.outcome is Outcome.PAGE:
        return twins >= WITNESSES or (evidence.is_expected and not evidence.is_titled)
    return stored.version > 1 or not (evidence.is_own or is_dated(stored))
