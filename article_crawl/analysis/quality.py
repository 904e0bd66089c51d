"""How well extraction does on a site, and whether that has changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from article_crawl.store import Store
from article_crawl.store.yields import Yield

WINDOW = 30  # the latest pages, which are compared with all before them
FEWEST_EARLIER = 20
DROP = 0.3
SHOWN_DIRECTORIES = 20
_FIELDS = {"published": "a date", "authors": "an author", "text": "text"}


def quality(store: Store, site: int) -> dict[str, Any]:
    yields = store.yields.of_site(site)
    by_directory: dict[str, list[Yield]] = defaultdict(list)
    for each in yields:
        by_directory[each.directory].append(each)
    largest = sorted(by_directory, key=lambda directory: -_totals(by_directory[directory])["pages"])
    totals = _totals(yields)
    return {
        "found": {field: round(totals[field] / totals["pages"], 3) for field in _FIELDS if yields},
        "published_methods": _methods(yields),
        "published_methods_by_directory": {name: _methods(by_directory[name]) for name in largest[:SHOWN_DIRECTORIES]},
        "warnings": _drops(totals, _totals(store.yields.latest(site, WINDOW))),
    }


def quality_lines(site: dict[str, Any]) -> list[str]:
    if not site["found"]:
        return []
    lines = ["  Found: " + ", ".join(f"{_FIELDS[field]} on {share:.0%}" for field, share in site["found"].items())]
    if methods := site["published_methods"]:
        lines.append("  Dates by: " + ", ".join(f"{method} {count:,}" for method, count in methods.items()))
        winners = {
            name: next(iter(counts)) for name, counts in site["published_methods_by_directory"].items() if counts
        }
        lines += [f"    under {name} mostly {best}" for name, best in winners.items() if best != next(iter(methods))]
    return lines + [f"  Warning: {warning}" for warning in site["warnings"]]


def _methods(yields: Sequence[Yield]) -> dict[str, int]:
    methods: Counter[str] = Counter()
    for each in yields:
        if each.date_method:
            methods[each.date_method] += each.pages
    return dict(methods.most_common())


def _totals(yields: Sequence[Yield]) -> Counter[str]:
    return Counter(
        pages=sum(each.pages for each in yields),
        published=sum(each.pages for each in yields if each.date_method),
        authors=sum(each.with_authors for each in yields),
        text=sum(each.with_text for each in yields),
    )


def _drops(totals: Counter[str], latest: Counter[str]) -> list[str]:
    earlier = totals - latest
    if earlier["pages"] < FEWEST_EARLIER:
        return []
    shares = [(words, latest[field] / WINDOW, earlier[field] / earlier["pages"]) for field, words in _FIELDS.items()]
    return [
        f"{now:.0%} of the latest {WINDOW} pages have {words}, down from {before:.0%}; has its layout changed?"
        for words, now, before in shares
        if before - now >= DROP
    ]
