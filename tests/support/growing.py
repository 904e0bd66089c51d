"""Sites whose lists grow by a button or by scrolling."""

import json
from html import escape
from urllib.parse import parse_qs, urlsplit

from article_crawl.demo import Reply
from tests.support.sites import HTML, NOT_FOUND, article, stories

BATCH = 5
BUTTON = "<button id=go>Load more</button>"
CLICK = "document.addEventListener('click', (event) => event.target.id === 'go' && more())"
SCROLL = """let timer; addEventListener('scroll', () => { clearTimeout(timer);
  timer = setTimeout(() => scrollY + innerHeight > document.body.scrollHeight - 50 && more(), 100); })"""
WATCH = "new IntersectionObserver((seen) => seen[0].isIntersecting && more()).observe(go)"
# Each of these tells the server if it is clicked.
DECOYS = """<div class=x1><h2>Get our letter</h2><button class=decoy>More</button></div>
<div id=comments><button class='decoy load-more'>Load more</button></div>
<div><button class=decoy>Abonnieren</button></div><div><button class='decoy show-more'>Show more comments</button></div>
<div style='position: fixed; bottom: 0'><button class=decoy>OK</button></div>"""
_SCRIPT = """let busy, shown = list.children.length;
async function more() {
  if (busy) return;
  busy = true;
  try {
    const answer = await (await fetch(`/api?list=${location.pathname}&from=${shown}`)).json();
    shown += answer.rows.length;
    %(add)s;
    if (answer.isLast) %(end)s;
  } finally { busy = false; }
}
document.querySelectorAll('.decoy').forEach((node) => node.onclick = () => fetch('/clicked'));
%(trigger)s"""


def path_of(number):
    return f"/news/the-story-of-number-{number}"


def row(number):
    return f"<li><h3><a href='{path_of(number)}'>{escape(stories()[number].title)}</a></h3></li>"


class GrowingSite:
    """`lists` maps each page's path to the numbers of its stories. `mishaps` maps an offset to an app in its place."""

    def __init__(
        self,
        count=15,
        below=BUTTON,
        trigger=CLICK,
        add="list.insertAdjacentHTML('beforeend', answer.rows.join(''))",
        end="document.querySelector('#go')?.remove()",
        is_built=False,
    ):
        self.lists = {"/": list(range(count))}
        self.mishaps = {}
        self._below, self._is_built = below, is_built
        self._script = _SCRIPT % {"add": add, "end": end, "trigger": trigger + ("; more()" if is_built else "")}

    def paths(self):
        return sorted({path_of(number) for numbers in self.lists.values() for number in numbers})

    def __call__(self, request):
        path, query = urlsplit(request.path).path, parse_qs(urlsplit(request.path).query)
        if path == "/app.js":
            return Reply(200, {"Content-Type": "text/javascript"}, self._script.encode())
        if path == "/api":
            numbers, start = self.lists[query["list"][0]], int(query["from"][0])
            if start in self.mishaps:
                return self.mishaps[start](request)
            return self.batch(map(row, numbers[start : start + BATCH]), start + BATCH >= len(numbers))
        if path in self.lists:
            return Reply(200, HTML, self._page(path).encode())
        return article(int(path.rpartition("-")[2])) if path.startswith("/news/") else NOT_FOUND

    @staticmethod
    def batch(rows, is_last=False):
        body = json.dumps({"rows": list(rows), "isLast": is_last})
        return Reply(200, {"Content-Type": "application/json"}, body.encode())

    def _page(self, path):
        menu = "".join(f"<a href={each}>{each}</a> " for each in self.lists if path == "/" != each)
        rows = "" if self._is_built else "".join(map(row, self.lists[path][:BATCH]))
        return (
            f"<!doctype html><title>News of {path}</title><style>li {{height: 400px}}</style><nav>{menu}</nav>"
            f"<main><h1>News of {path}</h1><ul id=list>{rows}</ul>{self._below}</main><script src=/app.js></script>"
        )
