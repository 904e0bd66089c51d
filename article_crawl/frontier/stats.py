"""What a run has done so far."""

from collections import Counter
from dataclasses import dataclass, field

from article_crawl.core.records import Outcome, Problem

SHOWN_FAILURES = 5
REMEMBERED_BLOCKS = 10_000


@dataclass(slots=True)
class RunStats:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    articles: Counter[str] = field(default_factory=Counter)  # by the collection's News
    failures: list[tuple[str, Problem]] = field(default_factory=list)  # a few, with their URLs
    skipped_shells: int = 0
    refusals: int = 0  # of articles, by a status such as 403
    _blocked: set[int] = field(default_factory=set)  # hashes of URLs, as a later answer in the run replaces a block

    @property
    def failed(self) -> Counter[Outcome]:
        return Counter({outcome: count for outcome, count in self.outcomes.items() if outcome.is_failure})

    def figures(self) -> dict[str, int]:
        """Named as Scrapy's stats are."""
        outcomes = {f"frontier/outcomes/{outcome.label}": count for outcome, count in self.outcomes.items()}
        return outcomes | {f"frontier/articles/{news}": count for news, count in self.articles.items()}

    def count_refusal(self) -> None:
        self.refusals += 1

    def take_back(self, news: str) -> None:
        self.articles[news] = max(self.articles[news] - 1, 0)

    def count(self, url: str, outcome: Outcome, detail: str | None) -> None:
        """Of the failures, it keeps one example of as many kinds as fit, and then more of the same."""
        if hash(url) in self._blocked:
            self._blocked.remove(hash(url))
            self.outcomes -= Counter([Outcome.BLOCKED])
        self.outcomes[outcome] += 1
        if outcome is Outcome.BLOCKED and len(self._blocked) < REMEMBERED_BLOCKS:
            self._blocked.add(hash(url))
        self.failures = [each for each in self.failures if each[0] != url]
        if not outcome.is_failure:
            return
        self.failures.append((url, Problem(outcome, detail or outcome.meaning)))
        if len(self.failures) > SHOWN_FAILURES:
            kinds = [problem.outcome for _, problem in self.failures]
            commonest = max(reversed(kinds), key=kinds.count)
            del self.failures[len(kinds) - 1 - kinds[::-1].index(commonest)]
