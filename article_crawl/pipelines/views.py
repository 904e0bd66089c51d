"""Chooses between a page as it was served and as the browser built it."""

from dataclasses import dataclass, replace

from article_crawl.core.records import Document, Outcome, Problem, Rendering
from article_crawl.core.responses import GONE_STATUSES
from article_crawl.core.scope import is_same_publisher
from article_crawl.core.urls import normalize, site_name, split_url
from article_crawl.download.browser.relay import Failure
from article_crawl.extraction.reading import Reading
from article_crawl.frontier.messages import Fetch, Trial
from article_crawl.frontier.responses import http_error

MORE_TEXT = 100
SHORTEST_STORY = 120
WHOLE_STORY = 600
WHOLE_LIST = 12


@dataclass(frozen=True, slots=True)
class View:
    html: bytes
    reading: Reading
    leaves_for: str | None
    failures: tuple[Failure, ...]

    @property
    def story(self) -> str:
        document = self.reading.document
        return document.text if document and document.is_article else ""


def is_built(fetch: Fetch, view: View) -> bool:
    """Whether there is little point in waiting for more."""
    if not _plain(fetch).is_shell:
        return True
    return len(view.story) >= WHOLE_STORY or (
        not view.reading.is_shell and len(trial_of(fetch, view).added_links) >= WHOLE_LIST
    )


def is_whole_as_served(fetch: Fetch) -> bool:
    """Whether a page that was rendered before now comes with all of its story."""
    stored = _stored_story(fetch)
    return stored is not None and not _plain(fetch).is_shell and len(_document(fetch).text) >= len(stored)


def trial_of(fetch: Fetch, view: View) -> Trial:
    before = _document(fetch)
    adds_text = bool(view.story) and (not before.is_article or len(view.story) >= len(before.text) + MORE_TEXT)
    site, known = site_name(split_url(fetch.lease.url)[1]), {link.url for link in _plain(fetch).links}
    added = (link.url for link in view.reading.links if link.url not in known)
    return Trial(adds_text, tuple(url for url in added if is_same_publisher(site, split_url(url)[1])))


def chosen(fetch: Fetch, view: View, *, is_forced: bool, is_trial: bool) -> Fetch:
    plain, trial = _plain(fetch), trial_of(fetch, view)
    if failed := _spoilt_by_failure(fetch, view, trial):
        return failed
    if plain.is_shell and not trial.adds_text:
        target = normalize(view.leaves_for) if view.leaves_for else None
        if target == fetch.lease.url and not trial.added_links:
            return without_view(fetch, Outcome.RENDER_FAILED, "it reloads itself")
        if target and target != fetch.lease.url:
            return replace(fetch, script_target=target)
        if fetch.was_rendered and (trial == Trial() or _stored_story(fetch)):
            return without_view(fetch, Outcome.RENDER_FAILED, "its scripts built nothing this time")
    fetch = replace(fetch, trial=trial if is_trial else None)
    if view.reading.document is None:
        return without_view(fetch, Outcome.RENDER_FAILED, "what its scripts built could not be read")
    if not is_forced and trial == Trial():
        return fetch
    # Scripts may remove what the server sent, such as a menu for readers without them.
    links = {link.url: link for link in (*plain.links, *view.reading.links)}
    reading = replace(view.reading, links=tuple(links.values()))
    return replace(fetch, reading=reading, rendered=view.html, rendering=Rendering.RENDERED)


def without_view(fetch: Fetch, outcome: Outcome, cause: str) -> Fetch:
    """The page as it was served, if that is worth storing. Its links are followed in any case."""
    plain, document = _plain(fetch), _document(fetch)
    is_readable = not plain.is_shell or (document.is_article and len(document.text) >= SHORTEST_STORY)
    if is_readable and not fetch.was_rendered:
        return fetch
    return replace(fetch, reading=Reading(None, plain.links, plain.feeds, problem=Problem(outcome, cause)))


def _spoilt_by_failure(fetch: Fetch, view: View, trial: Trial) -> Fetch | None:
    """Most pages have some request that fails, so one counts only where the page looks the worse for it."""
    passing = sorted(
        (each for each in view.failures if each.status not in GONE_STATUSES), key=lambda each: not each.is_own
    )
    stored, is_shell = _stored_story(fetch), _plain(fetch).is_shell
    if stored is not None:
        gone = [each for each in view.failures if each.is_own and each.status in GONE_STATUSES]
        if gone and not view.story and not passing:
            return replace(_failed(fetch, gone[0]), is_gone=True)
        is_spoilt = len(view.story) < len(stored) - MORE_TEXT
    elif not passing or not is_shell:
        is_spoilt = False
    elif not fetch.lease.is_retry:
        is_spoilt = passing[0].is_own or not is_built(fetch, view)
    else:  # the same request may fail every time, and do no harm
        is_empty = not view.story and (view.reading.is_shell or len(trial.added_links) < WHOLE_LIST)
        is_spoilt = is_empty and (passing[0].is_own or not trial.added_links)
    return _failed(fetch, passing[0]) if passing and is_spoilt else None


def _failed(fetch: Fetch, failure: Failure) -> Fetch:
    answer = http_error(failure.status) if failure.status else "no answer"
    return replace(fetch, problem=Problem(Outcome.RENDER_FAILED, f"its request for {failure.url[:100]} got {answer}"))


def _stored_story(fetch: Fetch) -> str | None:
    previous = fetch.lease.previous
    return previous.article.text if previous and previous.is_rendered and previous.article else None


def _plain(fetch: Fetch) -> Reading:
    assert fetch.reading is not None
    return fetch.reading


def _document(fetch: Fetch) -> Document:
    document = _plain(fetch).document
    assert document is not None
    return document
