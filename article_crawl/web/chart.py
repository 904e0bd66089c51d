"""The geometry of the articles-per-month chart."""

from collections.abc import Mapping
from typing import NamedTuple

from article_crawl.analysis.coverage_gaps import month_name, month_number

FEWEST_MONTHS = 12
MOST_LABELS = 5


class Bar(NamedTuple):
    month: str
    articles: int
    height: float  # 0 to 100


class Chart(NamedTuple):
    bars: list[Bar]
    labels: list[tuple[float, str]]  # with their place, 0 to 100
    peak: Bar


def chart_of(series: Mapping[str, int]) -> Chart | None:
    """`series` has every month from the first to the last."""
    if not series or not (most := max(series.values())):
        return None
    last = month_number(max(series))
    months = map(month_name, range(last + 1 - max(len(series), FEWEST_MONTHS), last + 1))
    counts = [(month, series.get(month, 0)) for month in months]
    bars = [Bar(month, count, max(100 * count / most, 1) if count else 0) for month, count in counts]
    marks = [(place, bar.month[:4]) for place, bar in enumerate(bars) if bar.month.endswith("-01")]
    if len(marks) < 3:
        marks = [(place, bar.month) for place, bar in enumerate(bars)]
    step = -(-len(marks) // MOST_LABELS)
    labels = [(100 * place / len(bars), text) for place, text in marks[::step] if place / len(bars) < 0.9]
    return Chart(bars, labels, max(bars, key=lambda bar: bar.articles))
