"""Record values as spreadsheet cells."""

from typing import Any

import orjson

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as a Windows code page
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    elif isinstance(value, list | dict):
        value = orjson.dumps(value).decode()
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value  # crawled text must never run as a formula
    return str(value)
