"""What saving has done to the collection."""

from dataclasses import dataclass, field
from typing import Literal

from article_crawl.store.pages import Page

News = Literal["new", "edited", "removed", "restored", "moved"]


@dataclass(slots=True)
class Changes:
    news: dict[int, News] = field(default_factory=dict)  # by page
    wanted: list[int] = field(default_factory=list)  # stored pages that should be fetched again, to settle a doubt
    originals: list[tuple[int, Page]] = field(default_factory=list)  # each with the picked page that names it canonical
