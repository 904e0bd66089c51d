from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto


class Event(Enum):
    PUBLISHED = auto()
    MODIFIED = auto()


@dataclass(frozen=True, slots=True)
class Candidate:
    """One source's claim."""

    event: Event
    value: datetime | date
    method: str
    weight: float  # how far it is trusted alone, 0 to 1
    evidence: str

    @property
    def day(self) -> date:
        return self.value.date() if isinstance(self.value, datetime) else self.value

    @property
    def instant(self) -> datetime | None:
        return self.value if isinstance(self.value, datetime) and self.value.tzinfo else None
