"""What the reading of an API is made of, whatever the software."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

FIRST, LAST = "", "9999"  # the open ends of a span of `Post.dated`
MOST_PARTS = 50
LONGEST_NAME = 300


class Task(StrEnum):
    """These names are stored."""

    PARTS = "parts"  # which post types or namespaces there are
    LIST = "list"
    CHANGES = "changes"
    COUNT = "count"  # whether a span holds as many posts as are known
    PEEK = "peek"  # where posts live, if the window has none to show it
    SWEEP = "sweep"  # no request: what a finished list has not named is gone


class Step(NamedTuple):
    """One request. It is stored as JSON, so that a killed run goes on from it."""

    task: str
    part: str = ""
    after: str = FIRST  # neither end is included
    before: str = LAST
    cursor: dict[str, Any] | None = None
    is_small: bool = False  # a reply of the full size has failed


class Endpoint(NamedTuple):
    software: str
    root: str
    wants_text: bool = False
    setup: dict[str, Any] | None = None  # what the first reply said


@dataclass(frozen=True, slots=True)
class Post:
    name: str  # its id or title, which is unique in the site
    url: str
    stamp: str  # changes with each edit; empty if the reply does not tell
    dated: str = "0"  # its place in the API's own order
    published: datetime | None = None
    modified: datetime | None = None
    text: bytes | None = field(default=None, repr=False)  # see texts.py


@dataclass(frozen=True, slots=True)
class Reply:
    posts: tuple[Post, ...] = ()
    following: Step | None = None
    total: int | None = None  # of all that the request matches
    gone: tuple[str, ...] = ()  # names
    setup: dict[str, Any] | None = None
    clock: str | None = None  # the server's
    is_closed: bool = False  # visitors may not read this part


@dataclass(frozen=True, slots=True)
class Refusal:
    cause: str
    is_temporary: bool = False
