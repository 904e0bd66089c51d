"""What saving has done to the collection, for the frontier and the feeds to act on."""

from dataclasses import dataclass, field
from typing import Literal

from article_crawl.store import Store
from article_crawl.store.pages import Page

# completed: a whole text took the place of a part. corrected: only the date, section or tags changed.
News = Literal["new", "edited", "completed", "corrected", "removed", "restored", "moved"]


@dataclass(slots=True)
class Changes:
    """Pages are given by their ids."""

    news: dict[int, News] = field(default_factory=dict)
    undone: list[tuple[News, float]] = field(default_factory=list)  # earlier news that was wrong, with its time
    suspects: set[int] = field(default_factory=set)  # among the news: these may yet prove to be a wall
    canonical: set[int] = field(default_factory=set)  # among the news: these name their own URL, so will keep it
    blocked: dict[int, str] = field(default_factory=dict)  # pages whose earlier answer was a wall, with the reason
    withdrawn: list[int] = field(default_factory=list)  # among those: their text was deleted
    displaced: list[tuple[int, int]] = field(default_factory=list)  # articles that became a copy, with the one kept
    wanted: dict[int, bool] = field(default_factory=dict)  # to be fetched again to settle a doubt; True: first
    originals: list[tuple[int, Page]] = field(default_factory=list)  # each with the picked page that names it canonical


def changes_of(store: Store) -> Changes:
    """Those of the open transaction that `CollectionWriter.conclude` has yet to hand out."""
    return store.database.unit.value_of(Changes, Changes)
