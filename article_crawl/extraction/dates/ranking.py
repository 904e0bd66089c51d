"""Chooses among candidates: the most trusted wins, helped by the other methods that agree with it."""

from datetime import date, datetime, timedelta
from math import prod

from article_crawl.extraction.dates.candidate import Candidate, Event
from article_crawl.extraction.results import Dates, FoundDate

_EARLIEST = date(1700, 1, 1)
_LATEST = date(2100, 1, 1)
_PLACEHOLDERS = frozenset({date(1899, 12, 30), date(1900, 1, 1), date(1969, 12, 31), date(1970, 1, 1)})
_TIME_ZONE_SLACK = timedelta(days=1)
_MAX_CANDIDATES = 40
_MAX_EVIDENCE = 200


def rank(candidates: list[Candidate], fetched_at: datetime | None) -> Dates:
    latest = fetched_at.date() + _TIME_ZONE_SLACK if fetched_at else _LATEST
    possible = [c for c in candidates if _EARLIEST <= c.day <= latest and c.day not in _PLACEHOLDERS]
    possible.sort(key=lambda candidate: -candidate.weight)
    # A crawl may see the feed before or after the page, so the feed must not colour an answer that the page gives.
    possible = [
        c for index, c in enumerate(possible) if c.method != "listing" or not _is_outranked(c, possible[:index])
    ]
    published = _choose([c for c in possible if c.event is Event.PUBLISHED])
    earliest = _day(published.value) - _TIME_ZONE_SLACK if published else _EARLIEST
    return Dates(published, _choose([c for c in possible if c.event is Event.MODIFIED and c.day >= earliest]))


def _is_outranked(candidate: Candidate, stronger: list[Candidate]) -> bool:
    return any(other.event is candidate.event for other in stronger)


def _choose(candidates: list[Candidate]) -> FoundDate | None:
    """`candidates` come most trusted first, so that order settles ties."""
    candidates = candidates[:_MAX_CANDIDATES]
    if not candidates:
        return None
    leader = max(candidates, key=lambda candidate: _support(candidate, candidates))
    best = max((c for c in candidates if _agree(c, leader)), key=lambda candidate: _detail(candidate, leader))
    confidence = min(round(_support(leader, candidates), 2), 0.99)
    return FoundDate(best.value, best.method, confidence, best.evidence[:_MAX_EVIDENCE])


def _support(candidate: Candidate, candidates: list[Candidate]) -> float:
    """Its own weight, plus half that of each other method that agrees, as sources on one page aren't independent."""
    weights = {
        c.method: c.weight for c in reversed(candidates) if c.method != candidate.method and _agree(c, candidate)
    }
    return 1 - (1 - candidate.weight) * prod(1 - weight / 2 for weight in weights.values())


def _agree(one: Candidate, other: Candidate) -> bool:
    return one.day == other.day or _same_minute(one, other)


def _same_minute(one: Candidate, other: Candidate) -> bool:
    return bool(one.instant and other.instant and abs(one.instant - other.instant) < timedelta(minutes=1))


def _detail(candidate: Candidate, leader: Candidate) -> tuple[bool, bool, bool, bool]:
    """Prefer a time to a bare day and, for the same instant, the publisher's own offset to UTC."""
    instant = candidate.instant
    is_local = bool(instant and instant.utcoffset()) and _same_minute(candidate, leader)
    return is_local, instant is not None, isinstance(candidate.value, datetime), candidate is leader


def _day(value: date) -> date:
    return value.date() if isinstance(value, datetime) else value
