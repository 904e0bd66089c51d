"""The articles of the generated site, as the facts that a crawl should extract."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from random import Random

from article_crawl.demo.prose import SUBJECTS, invent_person, invent_report

SITE_NAME = "The Alder Valley Lantern"
SECTIONS = tuple(SUBJECTS)

_LATEST = datetime(2025, 6, 2, 9, tzinfo=timezone(timedelta(hours=1)))
_INTERVAL = timedelta(hours=5)


class Route(StrEnum):
    """A way to come across a story."""

    LINKS = "links"
    GZIP_SITEMAP = "gzip_sitemap"
    NEWS_SITEMAP = "news_sitemap"
    TEXT_SITEMAP = "text_sitemap"
    RSS = "rss"
    ATOM = "atom"
    JSON_FEED = "json_feed"


EVERY_ROUTE = tuple(Route)
_ROUTE_CYCLE = [EVERY_ROUTE, *((route,) for route in Route), *[EVERY_ROUTE, (Route.LINKS,)] * 6]


@dataclass(frozen=True, slots=True)
class Story:
    number: int
    path: str
    section: str
    title: str
    authors: tuple[str, ...]
    published: datetime
    text: str  # paragraphs with a blank line between them
    routes: tuple[Route, ...]  # the only ways to reach it
    modified: datetime | None = None

    @property
    def paragraphs(self) -> list[str]:
        return self.text.split("\n\n")

    @property
    def updated(self) -> datetime:
        return self.modified or self.published


def invent_stories(seed: int, back_issues: int) -> Iterator[Story]:
    """Endless stories, oldest first. The first `back_issues` of them lead up to a fixed day."""
    random = Random(seed)
    reporters = list(dict.fromkeys(invent_person(random) for _ in range(12)))
    titles: set[str] = set()
    for number in itertools.count(1):
        section = random.choice(SECTIONS)
        title, text = invent_report(random, section)
        while title in titles:
            title, text = invent_report(random, section)
        titles.add(title)
        published = _LATEST + (number - back_issues) * _INTERVAL + timedelta(minutes=random.randrange(60))
        folder = f"{published:%Y/%m/%d}" if number % 2 else section
        yield Story(
            number=number,
            path=f"/{folder}/{_slug(title)}-{number}",
            section=section,
            title=title,
            authors=tuple(random.sample(reporters, random.choice((1, 1, 1, 2)))),
            published=published,
            text=text,
            routes=_ROUTE_CYCLE[(number - 1) % len(_ROUTE_CYCLE)],
        )


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"[',]", "", plain)))
