"""The generated news site: which path serves what."""

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from article_crawl.demo import pages
from article_crawl.demo.indexes import INDEXES, Index, sitemap_index
from article_crawl.demo.server import Reply, Request
from article_crawl.demo.stories import EVERY_ROUTE, SECTIONS, Route, Story, invent_stories

_STORIES_PER_LISTING = 8

_View = Callable[[str], Reply]  # takes the origin


class NewsSite:
    """An app for `serving`. The same arguments always give the same bytes."""

    def __init__(self, articles: int = 40, seed: int = 0, crawl_delay: float | None = None) -> None:
        self._crawl_delay = crawl_delay
        self._unpublished = invent_stories(seed, articles)
        self._stories = {story.path: story for story in itertools.islice(self._unpublished, articles)}
        self._lock = threading.Lock()
        self._views: dict[str, _View] = {}  # emptied by every change, and rebuilt by the next request

    @property
    def stories(self) -> list[Story]:
        """The live stories, in the order they were added."""
        with self._lock:
            return list(self._stories.values())

    def add(self, **fields: Any) -> Story:
        """Publish a newer story, by default on every route. `fields` override those of `Story`."""
        with self._lock:
            return self._publish(replace(next(self._unpublished), **{"routes": EVERY_ROUTE, **fields}))

    def edit(self, path: str, /, **fields: Any) -> Story:
        """Change a story. Its `modified` time moves on by an hour unless one is given."""
        with self._lock:
            story = self._stories[path]
            edited = replace(story, **{"modified": story.updated + timedelta(hours=1), **fields})
            if edited.path != path:
                del self._stories[path]
            return self._publish(edited)

    def remove(self, path: str) -> None:
        """Take a story down: nothing lists it, and its path answers 404."""
        with self._lock:
            del self._stories[path]
            self._views = {}

    def __call__(self, request: Request) -> Reply:
        path = request.path.partition("?")[0]
        with self._lock:
            self._views = self._views or self._build_views()
            view = self._views.get(path)
        if view:
            return view(request.origin)
        if path.startswith(pages.DISALLOWED):
            return _html(pages.notice("Your account", "This area is for readers, not for robots."))
        return _html(pages.notice("Page not found", "There is no page at this address."), 404)

    def _publish(self, story: Story) -> Story:
        self._stories[story.path] = story
        self._views = {}
        return story

    def _reachable_by(self, route: Route) -> list[Story]:
        found = (story for story in self._stories.values() if route in story.routes)
        return sorted(found, key=lambda story: story.published, reverse=True)

    def _build_views(self) -> dict[str, _View]:
        views: dict[str, _View] = {
            "/robots.txt": self._robots,
            "/sitemap.xml": lambda origin: Reply(200, {"Content-Type": "application/xml"}, sitemap_index(origin)),
            pages.IMAGE: lambda _: Reply(200, {"Content-Type": "image/svg+xml"}, pages.LANTERN.encode()),
            pages.CONTACT: lambda _: _html(pages.notice("Contact", "Call in at the newsroom on market days.")),
            **self._listings(),
        }
        for path, index in INDEXES.items():
            views[path] = partial(_index, index, self._reachable_by(index.route))
        latest = self._reachable_by(Route.LINKS)[:3]
        for story in self._stories.values():
            views[story.path] = partial(_article, story, latest)
            views[pages.print_path(story)] = partial(_print_copy, story)
            views[pages.short_path(story)] = partial(_redirect, story)
        return views

    def _listings(self) -> dict[str, _View]:
        linked = self._reachable_by(Route.LINKS)
        views = _paginate("/", "Latest news", linked, linked[:3])
        for section in SECTIONS:
            stories = [story for story in linked if story.section == section]
            views |= _paginate(f"/{section}/", section.title(), stories, linked[:3])
        return views

    def _robots(self, origin: str) -> Reply:
        delay = "" if self._crawl_delay is None else f"Crawl-delay: {self._crawl_delay:g}\n"
        text = f"User-agent: *\nDisallow: {pages.DISALLOWED}\n{delay}\nSitemap: {origin}/sitemap.xml\n"
        return Reply(200, {"Content-Type": "text/plain; charset=utf-8"}, text.encode())


def _paginate(first_page: str, heading: str, stories: Sequence[Story], latest: Sequence[Story]) -> dict[str, _View]:
    starts = range(0, max(len(stories), 1), _STORIES_PER_LISTING)

    def view(page: int, origin: str) -> Reply:
        previous = pages.listing_path(first_page, page - 1) if page > 1 else None
        following = pages.listing_path(first_page, page + 1) if page < len(starts) else None
        shown = stories[starts[page - 1] : page * _STORIES_PER_LISTING]
        return _html(pages.listing(heading, shown, previous, following, latest))

    return {pages.listing_path(first_page, page): partial(view, page) for page in range(1, len(starts) + 1)}


def _index(index: Index, stories: Sequence[Story], origin: str) -> Reply:
    return Reply(200, {"Content-Type": index.content_type}, index.render(stories, origin))


def _article(story: Story, latest: Sequence[Story], origin: str) -> Reply:
    return _html(pages.article(story, origin, latest))


def _print_copy(story: Story, origin: str) -> Reply:
    return _html(pages.print_copy(story, origin))


def _redirect(story: Story, origin: str) -> Reply:
    return Reply(301, {"Location": origin + story.path})


def _html(page: str, status: int = 200) -> Reply:
    return Reply(status, {"Content-Type": "text/html; charset=utf-8"}, page.encode())
