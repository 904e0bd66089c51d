"""A Vue application with vue-router, bundled by esbuild, and the JSON API that it reads."""

import json
import os
import re
from urllib.parse import parse_qs, urlsplit

from article_crawl.demo import Reply
from tests.proving_ground.site import HERE, NOT_FOUND, Site, installed, run, static_file

ROUTES = ("history", "hash", "prerendered")
BATCH = 10
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><script defer src="/assets/app.js"></script></head>
<body><div id="app">{html}</div>{state}</body></html>"""


class VueApp(Site):
    """One application, set up in one of three ways by `routes`.

    history: every path gets the same empty page, and the front page has a "Load more" button.
    hash: the same under `#/` routes, with links from each page of the list to the next.
    prerendered: Vue's server renderer sends the lists, and each article's headline and byline above "Loading…",
        with the first paragraph of every second one. The browser fetches the body. Only this one has a sitemap.
    """

    def __init__(self, count=60, port=0, *, routes="history"):
        assert routes in ROUTES
        super().__init__(count, port)
        self.routes = routes
        self._pages = {}

    def body_url(self, article):
        return f"{self.url}/api/articles/{article.slug}"

    def batch_url(self, number):
        return f"{self.url}/api/articles?page={number}"

    def _start(self):
        self._bundle("client.js", "public/assets/app.js", "--minify", "--alias:vue=vue/dist/vue.esm-bundler.js")
        if self.routes == "prerendered":
            self._bundle("prerender.js", "prerender.cjs", "--platform=node")

    def _bundle(self, source, output, *options):
        modules = installed("node_modules")
        defined = {
            "ROUTES": f'"{self.routes}"',
            "process.env.NODE_ENV": '"production"',
            "__VUE_PROD_DEVTOOLS__": "false",
        }
        run(
            *(modules / ".bin" / "esbuild", HERE / "vue_app" / source, "--bundle", f"--outfile={output}", *options),
            *(f"--define:{name}={value}" for name, value in defined.items()),
            cwd=self.folder,
            env=os.environ | {"NODE_PATH": str(modules)},
        )

    def _save(self, articles):
        for article in articles:
            article.url = f"{self.url}{'/#' if self.routes == 'hash' else ''}/stories/{article.slug}"
        self._prerender()

    def _remove(self, article):
        self._prerender()

    def _prerender(self):
        if self.routes != "prerendered":
            return
        states = {"/": self._batch(1)}
        states |= {f"/page/{n}": self._batch(n) for n in range(2, (len(self.articles) - 1) // BATCH + 2)}
        states |= {f"/stories/{article.slug}": _opening(article) for article in self.articles}
        rendered = json.loads(run("node", "prerender.cjs", input=json.dumps(states), cwd=self.folder))
        self._pages = {path: _page(rendered[path], state) for path, state in states.items()}
        entries = "".join(f"<url><loc>{self.url}{path}</loc></url>" for path in states)
        sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
        (self.folder / "public" / "sitemap.xml").write_text(sitemap)

    def _batch(self, number):
        newest = self.articles[::-1]
        items = newest[(number - 1) * BATCH : number * BATCH]
        return {"items": [_teaser(article) for article in items], "more": number * BATCH < len(newest)}

    def _answer(self, request):
        _, _, path, query, _ = urlsplit(request.path)
        if path == "/api/articles":
            number = parse_qs(query).get("page", ["1"])[0]
            return _json(self._batch(int(number))) if number.isdecimal() else NOT_FOUND
        if asked := re.fullmatch("/api/articles/(.*)", path):
            found = [article for article in self.articles if article.slug == asked[1]]
            return _json(_teaser(found[0]) | {"paragraphs": found[0].paragraphs}) if found else NOT_FOUND
        if file := static_file(self.folder / "public", request):
            return file
        if self.routes == "prerendered":
            return self._pages.get(path, NOT_FOUND)
        return _page() if self.routes == "history" or path == "/" else NOT_FOUND


def _teaser(article):
    return {name: article.as_json()[name] for name in ("slug", "title", "published", "authors")}


def _opening(article):
    return _teaser(article) | {"lead": article.paragraphs[0] if article.number % 2 == 0 else ""}


def _json(value):
    return Reply(200, {"Content-Type": "application/json"}, json.dumps(value).encode())


def _page(html="", state=None):
    title = (state or {}).get("title", "The Valley Post")
    script = f'<script id="state" type="application/json">{json.dumps(state)}</script>' if state else ""
    page = _PAGE.format(title=title, html=html, state=script)
    return Reply(200, {"Content-Type": "text/html; charset=utf-8"}, page.encode())
