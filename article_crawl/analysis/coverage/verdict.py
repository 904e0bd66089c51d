"""Whether a site's collection is whole. Pure: evidence.py gathers what it is decided on."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from article_crawl.analysis.wording import counted

Word = Literal["complete", "incomplete", "unknown"]
_NO_LIST = "The site has no sitemap or other list of all its articles to check the collection against."


@dataclass(frozen=True, slots=True)
class Reason:
    cause: str  # for programs
    explanation: str
    urls: int = 0  # how many it is about
    example: str | None = None
    is_missing: bool = False  # something is known to be missing, and not merely in doubt
    is_lead: bool = False  # it would have led to articles, so they are missing unless the site's own list has them


@dataclass(frozen=True, slots=True)
class OwnList:
    """The site's own account of its articles."""

    name: str  # as in "its sitemap"
    articles: int  # those on it that are stored
    flaw: Reason | None = None  # why it cannot be taken for the whole site


@dataclass(frozen=True, slots=True)
class Evidence:
    lists: tuple[OwnList, ...] = ()
    troubles: tuple[Reason, ...] = ()  # an entry of a list that is not stored is one
    bounds: str = ""  # what the user has limited the collection to, as words that follow "articles"


@dataclass(frozen=True, slots=True)
class SiteVerdict:
    site: str
    word: Word
    reasons: tuple[Reason, ...]  # never none; the weightiest first

    def as_json(self) -> dict[str, Any]:
        keys = ("cause", "is_missing", "urls", "example", "explanation")
        return {"verdict": self.word, "reasons": [{key: getattr(each, key) for key in keys} for each in self.reasons]}


def decide(site: str, evidence: Evidence) -> SiteVerdict:
    """Complete takes a list that can be trusted, and no trouble at all. Incomplete takes a known loss."""
    whole = next((each for each in evidence.lists if each.flaw is None), None)
    losses, doubts = [], []
    for trouble in evidence.troubles:
        if trouble.is_missing or (trouble.is_lead and whole is None):
            losses.append(replace(trouble, is_missing=True))
        else:
            doubts.append(trouble)
    if losses:
        return SiteVerdict(site, "incomplete", (*losses, *doubts))
    if whole is None:
        doubts += [each.flaw for each in evidence.lists if each.flaw]
    if doubts or whole is None:
        return SiteVerdict(site, "unknown", tuple(doubts) or (Reason("no_list", _NO_LIST),))
    articles = " ".join(filter(None, [counted(whole.articles, "article"), evidence.bounds]))
    sentence = f"Its {whole.name} lists {articles}, and the collection has {'all' if whole.articles > 1 else 'it'}."
    return SiteVerdict(site, "complete", (Reason("matched", sentence, whole.articles),))
