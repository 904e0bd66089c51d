"""Imitations of search archives. The one in the New York Times' markup was written from a description of it."""

import json
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode

from article_crawl.demo import Reply
from tests.support.sites import HTML, NOT_FOUND, article

NEWEST = date(2024, 3, 10)

FURNITURE = """<!doctype html><html lang="en"><title>Search</title>
<header><a href="/">The Daily Imitation</a><button onclick="fetch('/menu')">More</button>
<nav><ul><li><a href="/world">World news from our correspondents</a><li><a href="/sport">Sport</a></ul></nav></header>
<main>%s</main>
<aside><ol><li><h4><a href="/popular/1">A story that everybody is reading today</a></h4></ol></aside>
<footer><a href="/about">About the Daily Imitation and its staff</a> <a href="/news">More news</a></footer>"""

# Like React, it holds on to its nodes, and fails if one of them has been taken away.
SCRIPT = """<script>
const list = document.querySelector("main ol"), button = document.querySelector("main button"), mode = "%s";
let rows = [], last = null, isBusy = false, hasMore = true;
async function load() {
  if (isBusy || !hasMore) return;
  isBusy = true;
  const words = button?.textContent;
  if (button) Object.assign(button, {disabled: true, textContent: "…"});
  try {
    const answer = await (await fetch(`/api${location.search}&offset=${rows.length}`)).json();
    document.querySelector("main p").textContent = answer.status;
    rows.push(...answer.rows);
    if (mode === "redraw") list.innerHTML = rows.join("");
    else if (mode === "replace") list.innerHTML = answer.rows.join("");
    else {
      if (last && last.parentNode !== list) throw new Error("a node is missing");
      list.insertAdjacentHTML("beforeend", answer.rows.join(""));
      last = list.firstChild;
    }
    if (!(hasMore = answer.hasMore)) button?.remove();
  } finally {
    isBusy = false;
    if (button) Object.assign(button, {disabled: false, textContent: words});
  }
}
if (button) button.onclick = load;
else new IntersectionObserver(([end]) => end.isIntersecting && load()).observe(document.querySelector("#end"));
load();
</script>"""


def days_of(count, per_day):
    return [NEWEST - timedelta(number // per_day) for number in range(count)]


@dataclass
class Archive:
    """Lists at most `cap` results for a query, and then goes on offering more. A result's number is its place."""

    days: list[date]  # newest first
    style: str = "times"  # or button, redraw, replace, scroll, next, or form: a button that navigates
    cap: int = 10**9
    batch: int = 10
    first: int = 0  # the number of the first article
    announces: bool = True
    knows_the_end: bool = True  # otherwise it learns of it from an empty answer
    head: str = ""
    label: str = "Show more"
    mishaps: dict = field(default_factory=dict)  # an app for each offset at which to answer once instead

    def path(self, place):
        day = f"{self.days[place]:%Y/%m/%d}" if self.style == "times" else "story"
        return f"/{day}/report-{self.first + place}.html"

    def paths(self):
        return [self.path(place) for place in range(len(self.days))]

    def __call__(self, request):
        path, _, query = request.path.partition("?")
        query = dict(parse_qsl(query))
        if "/report-" in path:
            return article(int(path.rpartition("-")[2].removesuffix(".html")) % 600)
        if (mishap := self.mishaps.pop(int(query.get("offset", -1)), None)) and (reply := mishap(request)):
            return reply
        if path == "/api":
            return Reply(200, {"Content-Type": "application/json"}, json.dumps(self._answer(query)).encode())
        return (
            Reply(200, HTML, (FURNITURE % (self.head + self._page(query))).encode()) if path == "/search" else NOT_FOUND
        )

    def _answer(self, query):
        start = date.fromisoformat(query.get("startDate") or query.get("from") or "0001-01-01")
        end = date.fromisoformat(query.get("endDate") or query.get("to") or "9999-01-01")
        top = bisect_left(self.days, True, key=lambda day: day <= end)
        places = range(top, bisect_left(self.days, True, key=lambda day: day < start))
        if self.style == "times" and query.get("sort") != "newest":
            places = sorted(places, key=lambda place: place * 7919 % 101)
        offset = int(query.get("offset", 0))
        rows = [self._row(place) for place in places[offset : min(offset + self.batch, self.cap)]]
        status = f"Showing {len(places):,} results for:" if self.announces else ""
        has_more = offset + len(rows) < len(places) if self.knows_the_end else bool(rows)
        return {"status": status, "rows": rows, "hasMore": has_more}

    def _row(self, place):
        day, link = self.days[place], self.path(place)
        headline = f"<h4>Report {self.first + place} on the harbour</h4>"
        summary = "<p>The council first spoke of the matter on May 4, 1998, and has not stopped speaking since.</p>"
        if self.style == "times":
            return (
                f'<li data-testid="search-bodega-result"><div>'
                f'<span data-testid="todays-date">{day:%b}. {day.day}</span>'
                f'<p>Local</p><a href="{link}?utm_source=search">{headline}{summary}</a></div></li>'
            )
        return (
            f'<li class="hit"><a href="/local">Local</a><a href="{link}">{headline}</a>{summary}'
            f'<a href="/by/writer-{place}">By a writer with a very long name</a><span>{day:%d %B %Y}</span></li>'
        )

    def _page(self, query):
        if self.style == "times":
            button = '<button data-testid="search-show-more-button">Show More</button>'
            return f'<p data-testid="SearchForm-status"></p><ol></ol>{button}{SCRIPT % "append"}'
        if self.style in ("next", "form"):
            answer = self._answer(query)
            following = "?" + urlencode(query | {"offset": int(query.get("offset", 0)) + self.batch})
            control = f'<a href="{following}">Next ›</a>'
            if self.style == "form":
                control = f"<button onclick=\"location = '{following}'\">{self.label}</button>"
            return f"<p>{answer['status']}</p><ol>{''.join(answer['rows'])}</ol>{control * answer['hasMore']}"
        control = '<div id="end"></div>' if self.style == "scroll" else f"<button>{self.label}</button>"
        return f"<p></p><ol></ol>{control}{SCRIPT % self.style}"
