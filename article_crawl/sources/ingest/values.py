"""Takes values out of JSON that others wrote, where any field may be missing or of another type."""

from typing import Any

Json = dict[str, Any]


class BadLine(Exception):
    """The message says what the line is instead."""


def string_at(item: Json, key: str) -> str | None:
    return value if isinstance(value := item.get(key), str) else None


def object_at(item: Json, key: str) -> Json:
    return value if isinstance(value := item.get(key), dict) else {}


def list_at(item: Json, key: str) -> list[Any]:
    return value if isinstance(value := item.get(key), list) else []


def objects_at(item: Json, key: str) -> list[Json]:
    return [each for each in list_at(item, key) if isinstance(each, dict)]
