"""The small values that every layer shares."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Link:
    """A link on a page. `url` is absolute and normalized."""

    url: str
    text: str = ""
    is_next: bool = False  # rel="next"
