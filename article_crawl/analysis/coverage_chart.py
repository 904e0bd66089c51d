"""Draws articles per month for a terminal: a bar for each month, or for a longer span a row for each year."""

import math
from collections.abc import Collection, Mapping
from itertools import groupby
from typing import NamedTuple

MOST_BARS = 24
BAR_WIDTH = 48
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


class Glyphs(NamedTuple):
    empty: str
    levels: str


BLOCKS = Glyphs("·", "▁▂▃▄▅▆▇█")
ASCII = Glyphs(".", "_-=+*#")


def glyphs_for(encoding: str) -> Glyphs:
    try:
        "".join(BLOCKS).encode(encoding)
    except UnicodeEncodeError:
        return ASCII
    return BLOCKS


def chart(months: Mapping[str, int], suspect: Collection[str], glyphs: Glyphs) -> list[str]:
    """`months` has every month of its span, in order."""
    if not months:
        return []
    return (_bars if len(months) <= MOST_BARS else _years)(months, suspect, glyphs)


def _bars(months: Mapping[str, int], suspect: Collection[str], glyphs: Glyphs) -> list[str]:
    most = max(months.values())
    return [
        f"{month}{'!' if month in suspect else ' '} {count:>{len(f'{most:,}')},}"
        f" {glyphs.levels[-1] * math.ceil(BAR_WIDTH * count / most)}".rstrip()
        for month, count in months.items()
    ]


def _years(months: Mapping[str, int], suspect: Collection[str], glyphs: Glyphs) -> list[str]:
    counts = sorted(filter(None, months.values()))
    full = counts[len(counts) * 95 // 100]  # one burst must not flatten all other months

    def cell(month: str) -> str:
        if month not in months:
            return "    "
        level = min(math.ceil(len(glyphs.levels) * months[month] / full), len(glyphs.levels))
        return (glyphs.levels[level - 1] * 3 if level else f" {glyphs.empty} ") + ("!" if month in suspect else " ")

    totals = {year: sum(map(months.__getitem__, group)) for year, group in groupby(months, key=lambda month: month[:4])}
    lines = [f"      {_MONTHS}"]
    for has_articles, group in groupby(totals, key=lambda year: totals[year] > 0):
        years = list(group)
        if not has_articles and len(years) > 2:
            lines.append(f"{years[0]} to {years[-1]}: none")
            continue
        for year in years:
            lines.append(f"{year}  {''.join(cell(f'{year}-{month:02d}') for month in range(1, 13))}{totals[year]:>8,}")
    legend = f"{glyphs.empty} none, {glyphs.levels[-1]} about {full:,} a month or more"
    return [*lines, f"      {legend}{', ! in a gap' if suspect else ''}"]
