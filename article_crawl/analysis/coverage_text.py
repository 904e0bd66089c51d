"""The coverage report, for a terminal."""

from collections.abc import Iterator

from article_crawl.analysis.coverage import Json
from article_crawl.analysis.coverage_chart import Glyphs, chart
from article_crawl.analysis.wording import counted
from article_crawl.core.records import Outcome


def coverage_lines(report: Json, glyphs: Glyphs) -> Iterator[str]:
    if not report["sites"]:
        yield "The crawl is empty."
    for index, site in enumerate(report["sites"]):
        yield from [""] if index else []
        undated = f", {site['undated']:,} of them undated" if site["undated"] else ""
        yield f"{site['site']}: {counted(site['articles'], 'article')}{undated}"
        for key in ("earliest", "latest"):
            yield from _labelled(key.capitalize(), [_dated(site[key])] if site[key] else [])
        if count := site["strays"]["articles"]:
            heading = f"{counted(count, 'article')} dated in the future or far from all others, and not in the chart"
            yield from _labelled("Strays", [heading, *map(_dated, site["strays"]["examples"][:3])])
        suspect = {month for month in site["months"] for gap in site["gaps"] if gap["from"] <= month <= gap["to"]}
        if rows := chart(site["months"], suspect, glyphs):
            yield from ["", *(f"  {row}" for row in rows), ""]
        yield from _labelled("Gaps", [*_start(site["sudden_start"]), *map(_gap, site["gaps"])])
        yield from _labelled("Routes", [_route(route) for route in site["routes"]])
        for key in ("skipped", "failed"):
            yield from _labelled(key.capitalize(), [line for reason in site[key] for line in _reason(reason)])
        yield "  Why did the crawl stop there?"
        yield from (f"    - {stop['explanation']}" for stop in site["stopped"])


def _labelled(label: str, lines: list[str]) -> list[str]:
    return [f"  {'' if index else label:<10}{line}" for index, line in enumerate(lines)]


def _dated(article: Json) -> str:
    return f"{article['published'][:10]}  {article['url']}"


def _start(start: Json | None) -> list[str]:
    if start is None:
        return []
    before = f", with only {start['before']:,} in all before" if start["before"] else ""
    return [
        f"{start['month']}: a sudden start, at about {start['rate']:,} a month{before}."
        " Unless the site began then, older articles are missing."
    ]


def _gap(gap: Json) -> str:
    months = gap["from"] if gap["from"] == gap["to"] else f"{gap['from']} to {gap['to']}"
    return f"{months}: {counted(gap['articles'], 'article')}, where the months around suggest {gap['expected']:,}"


def _route(route: Json) -> str:
    example = f", such as {route['example']}" if route["example"] else ""
    return f"{route['route']} found {route['articles']:,}; {route['alone']:,} by no other route{example}"


def _reason(reason: Json) -> Iterator[str]:
    yield f"{reason['urls']:,} {reason['outcome']}: {Outcome[reason['outcome'].upper()].meaning}"
    for example in reason["examples"]:
        yield f"  {example['url']}" + (f" ({example['detail']})" if example["detail"] else "")
