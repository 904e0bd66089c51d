"""Record values as spreadsheet cells."""

from typing import Any

import orjson

from article_crawl.analysis.wording import counted

LONGEST_CELL = 32_767  # in UTF-16 units, so an emoji counts twice
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as a Windows code page
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cell_text(value: Any) -> str:
    text = joined(value)
    is_formula = not isinstance(value, int | float) and text.lstrip(" ").startswith(_FORMULA_STARTS)
    return "'" + text if is_formula else text  # crawled text must never run


def joined(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else str(value)


class Cutter:
    """Shortens the texts that a spreadsheet would refuse or spill into other rows, and counts them."""

    def __init__(self) -> None:
        self.count = 0

    def fit(self, text: str) -> str:
        if len(text) <= LONGEST_CELL // 2:
            return text
        units = text[: LONGEST_CELL + 1].encode("utf-16-le", "replace")
        if len(units) <= 2 * LONGEST_CELL:
            return text
        self.count += 1
        return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", "ignore") + "…"

    @property
    def warning(self) -> str | None:
        if not self.count:
            return None
        return (
            f"Cut {counted(self.count, 'cell')} to {LONGEST_CELL:,} characters, the most that a spreadsheet holds;"
            " a .jsonl export has all the text."
        )
