"""A cache for functions of the class names and meta keys that a site repeats on every page."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_MOST_ENTRIES = 8192  # many sites give each post a class of its own, so it always fills


class Memo(dict[str, Value]):
    """`Memo(function)[key]` is `function(key)`. It also serves as a decorator.

    It starts afresh when full. The order that `lru_cache` keeps costs more than the answers it would save.
    """

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, key: str) -> Value:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value
