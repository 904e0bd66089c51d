"""Reads a table of observed changes, and cuts a workload to the days asked for."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from math import inf
from pathlib import Path

from article_crawl.core.errors import InputError
from article_crawl.core.tables import Row, read_table
from article_crawl.frontier.policy.revisit import default_budget
from article_crawl.frontier.policy.revisit.plans import DAY
from article_crawl.frontier.simulation.workloads import WORKLOADS, SimulatedPage, Workload

LATEST_TIME = 1e10  # the year 2286; anything later is in milliseconds
REAL_TIMES = 3e8  # from 1979 on; a made-up trace that counts from 0 ends before
SPREADSHEET_DAYS = range(30_000, 60_000)  # 1982 to 2064


def load_workload(source: str, first_day: str | None = None, last_day: str | None = None, seed: int = 1) -> Workload:
    """A built-in workload or a trace file, from the start of one day to the start of another."""
    if source in WORKLOADS:
        whole = WORKLOADS[source](seed)
    elif Path(source).suffix or Path(source).exists():
        whole = read_trace(source)
    else:
        raise InputError(f"There is no workload or file {source!r}; name a CSV file, {' or '.join(WORKLOADS)}.")
    start = whole.start if first_day is None else _day(first_day, whole.start)
    end = whole.end if last_day is None else _day(last_day, whole.start)
    if source in WORKLOADS and (start < whole.start or end > whole.end):
        raise InputError(_extent(source, whole))
    if start >= end:
        raise InputError(f"There is no time to simulate: the end must come after the start. {_extent(source, whole)}")
    if all(page.appears >= end for page in whole.pages):
        raise InputError(f"No page exists in that time. {_extent(source, whole)}")
    return replace(whole, start=start, end=end)


def read_trace(path: str | Path) -> Workload:
    """One row for each change. A page that never changed has one row with no change_time."""
    first_seen: dict[str, float] = {}
    published: dict[str, float] = {}
    changes: dict[str, set[float]] = {}
    for row in read_table(path, ["url"]):
        row = replace(row, cells={column.replace(" ", "_"): text for column, text in row.cells.items()})
        if "change_time" not in row.cells:
            raise InputError(f"{path} has no column named 'change_time'; add a header row that names one.")
        url = row.cells["url"]
        if row.problem or not url:
            raise InputError(f"{path}, line {row.line}: {row.problem or 'The url is missing.'}")
        times = changes.setdefault(url, set())
        if (changed := _time(path, row, "change_time")) is not None:
            times.add(changed)
        if (seen := _time(path, row, "first_seen")) is not None:
            first_seen[url] = min(seen, first_seen.get(url, inf))
        if (dated := _time(path, row, "published")) is not None:
            published[url] = dated
    moments = [*first_seen.values(), *(moment for times in changes.values() for moment in times)]
    if not moments:
        raise InputError(f"{path} has no rows with a first_seen or change_time.")
    start = min(moments)
    earliest, latest = min([start, *published.values()]), max(moments)
    # A spreadsheet may have turned all times into day numbers, or only a column of plain dates.
    if int(earliest) in SPREADSHEET_DAYS and (int(latest) in SPREADSHEET_DAYS or latest > REAL_TIMES):
        raise InputError(f"The times in {path} look like a spreadsheet's day numbers; format them as YYYY-MM-DD.")
    pages = [
        SimulatedPage(first_seen.get(url, start), sorted(changes[url]), published.get(url)) for url in sorted(changes)
    ]
    return Workload(pages, start, max(moments), default_budget(len(pages)))


def _time(path: str | Path, row: Row, column: str) -> float | None:
    text = row.cells.get(column)
    if not text:
        return None
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) < LATEST_TIME:
            return seconds
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        if text[4:5] == "-":  # Python also reads some long numbers as dates
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise InputError(
        f"{path}, line {row.line}: the {column} {text[:40]!r} is neither seconds since 1970 nor an ISO 8601 time."
    )


def _day(text: str, origin: float) -> float:
    with suppress(ValueError):
        if 0 <= (days := float(text)) < LATEST_TIME / DAY:
            return origin + days * DAY
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time(), UTC).timestamp()
    raise InputError(f"{text!r} is no day; write YYYY-MM-DD, or a number of days since the start of the trace.")


def _extent(source: str, workload: Workload) -> str:
    if source in WORKLOADS:
        return f"The {source} workload runs from day 0 to day {workload.end / DAY:.0f}."
    first, last = (datetime.fromtimestamp(moment, UTC).date() for moment in (workload.start, workload.end))
    return f"{source} runs from {first} to {last}."
