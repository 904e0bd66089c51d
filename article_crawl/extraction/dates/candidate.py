"""What one source claims of a page's date."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto

_EARLIEST = date(1700, 1, 1)
_LATEST = date(2100, 1, 1)
_PLACEHOLDERS = frozenset({date(1899, 12, 30), date(1900, 1, 1), date(1969, 12, 31), date(1970, 1, 1)})
TIME_ZONE_SLACK = timedelta(days=1)


class Event(Enum):
    PUBLISHED = auto()
    MODIFIED = auto()


@dataclass(slots=True, eq=False)
class Candidate:
    event: Event
    value: datetime | date
    method: str
    evidence: str
    features: list[str] = field(default_factory=list)  # keys of weights.json
    can_lead: bool = True  # if not, it may back up another candidate but is never the answer

    @property
    def day(self) -> date:
        return self.value.date() if isinstance(self.value, datetime) else self.value

    @property
    def instant(self) -> datetime | None:
        return self.value if isinstance(self.value, datetime) and self.value.tzinfo else None

    def agrees_with(self, other: "Candidate") -> bool:
        if self.day == other.day:
            return True
        one, two = self.instant, other.instant
        return bool(one and two and abs(one - two) < timedelta(minutes=1))


def day_of(value: date) -> date:
    return value.date() if isinstance(value, datetime) else value


def is_possible(value: date, fetched_at: datetime | None) -> bool:
    day = day_of(value)
    is_past = day - (fetched_at.date() if fetched_at else _LATEST) <= TIME_ZONE_SLACK
    return day >= _EARLIEST and is_past and day not in _PLACEHOLDERS
