"""The articles that the sites are filled with, and that a crawl is compared with."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from unicodedata import normalize

from article_crawl.demo.prose import SUBJECTS, invent_person, invent_report

FIRST_DAY = datetime(2021, 1, 1, tzinfo=UTC)
DAYS = 1826  # five years
AUTHORS = sorted({invent_person(Random(number)) for number in range(6)})
TAGS = [subject for subjects in SUBJECTS.values() for subject in subjects]


@dataclass
class Article:
    number: int
    title: str
    published: datetime
    authors: list[str]
    section: str
    tags: list[str]
    paragraphs: list[str]
    url: str = ""  # the site chooses it

    @property
    def slug(self):
        """For software that leaves the URL to the author."""
        return "-".join(re.findall("[a-z0-9]+", normalize("NFKD", self.title.lower())))

    def as_json(self):
        return vars(self) | {"slug": self.slug, "published": self.published.isoformat()}


class Writer:
    """Gives the same articles on every run, no two with one title."""

    def __init__(self):
        self._random = Random(1)
        self._titles = set()

    def archive(self, count):
        """Spread evenly over the years 2021 to 2025, oldest first, at hours that are one date from London to Moscow."""
        return [
            self.article(FIRST_DAY + timedelta(days=n * DAYS // count, minutes=self._random.randrange(7 * 60, 19 * 60)))
            for n in range(count)
        ]

    def article(self, published):
        section = self._random.choice(list(SUBJECTS))
        title, paragraphs = self._report(section)
        while title in self._titles:
            title, paragraphs = self._report(section)
        self._titles.add(title)
        authors, tags = [self._random.choice(AUTHORS)], self._random.sample(TAGS, 2)
        return Article(len(self._titles), title, published, authors, section.title(), tags, paragraphs)

    def paragraph(self):
        return self._report("community")[1][-1]

    def _report(self, section):
        # WordPress would curl the apostrophes.
        title, text = (part.replace("'", "’") for part in invent_report(self._random, section))
        return title, text.split("\n\n")
