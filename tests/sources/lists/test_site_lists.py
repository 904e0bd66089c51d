"""`crawl site` and `recrawl` with Chromium, against lists that grow."""

import signal
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from article_crawl.store.lists import ListState
from tests.crawls.test_kills import kill
from tests.support.growing import BUTTON, DECOYS, SCROLL, WATCH, GrowingSite, row
from tests.support.sites import in_turn, page, paths, routes, text
from tests.support.user import site_command, wait_until

QUICK = {"SEARCH_PATIENCE": 0.5, "RENDER_CONCURRENCY": 8}


def crawl_all(user, servers, **settings):
    (user.folder / "sites.txt").write_text("\n".join(server.url for server in servers))
    return user.run(*site_command(None, scope="sites.txt"), settings=QUICK | settings)


def collected(user, server):
    return sorted(urlsplit(url).path for url in user.article_urls() if url.startswith(server.url + "/"))


def causes(user, server):
    with user.store() as store:
        count, lists = store.lists.unfinished(store.pages.at(server.url + "/").site)
    assert count == len(lists)
    return [each.cause for each in lists]


def offsets(server, since=0):
    return [int(path.rpartition("=")[2]) for path in paths(server)[since:] if path.startswith("/api")]


def test_lists_of_every_shape_are_emptied_and_nothing_else_is_clicked(user, serve):
    wrapped = "go.insertAdjacentHTML('beforebegin', `<section><ol>${answer.rows.join('')}</ol></section>`)"
    anew = "list.insertAdjacentHTML('beforeend', answer.rows.join('')); go.outerHTML = go.outerHTML"
    sites = {
        "a button that stays": GrowingSite(below=BUTTON + DECOYS, end=""),
        "unknown words, a new node": GrowingSite(below="<p><button id=go>Rohkem lugusid</button></p>", add=anew),
        "batches in other markup": GrowingSite(below="<b id=go style='cursor: pointer'>Mehr laden</b>", add=wrapped),
        "in the list's footer": GrowingSite(below=f"<section><footer>{BUTTON}</footer></section>"),
        "a scroll handler": GrowingSite(below=DECOYS, trigger=SCROLL),
        "built by a script": GrowingSite(below="<div id=go></div>", trigger=WATCH, is_built=True),
    }
    servers = {name: serve(site) for name, site in sites.items()}

    crawl_all(user, servers.values())

    for name, server in servers.items():
        assert collected(user, server) == sites[name].paths(), name
        assert causes(user, server) == [], name
        assert "/clicked" not in paths(server), name
        assert paths(server).count("/") == 1, name


@pytest.mark.databases
def test_a_walk_that_is_cut_short_is_finished_later_and_a_revisit_stops_at_what_is_known(user, serve):
    site = GrowingSite(25)
    server = serve(site)
    user.crawl(server.url, settings={"RENDER": "never"})
    assert causes(user, server) == ["it needs a browser, but rendering is switched off"]

    asked, released = [], []
    site.mishaps[15] = lambda request: asked.append(request) or wait_until(lambda: released) or text("", 500)
    process = user.start("crawl", "recrawl", settings=QUICK)
    wait_until(lambda: asked)
    assert kill(process)
    released.append(True)
    site.mishaps.clear()
    assert user.outcome(server.url + site.paths()[0]) == "article"
    assert user.sql("SELECT count(*) FROM pages WHERE depth = 1 AND role = 0") == [(15,)]
    assert causes(user, server)

    # With one tab, which the walk must share.
    user.recrawl(settings=QUICK | {"RENDER_CONCURRENCY": 1})
    assert (collected(user, server), causes(user, server)) == (site.paths(), [])

    before = len(server.log)
    user.crawl(server.url, settings=QUICK)
    assert "/app.js" not in paths(server)[before:]

    site.lists["/"][:0] = range(30, 37)
    before = len(server.log)
    user.crawl(server.url, settings=QUICK)
    assert collected(user, server) == site.paths()
    assert offsets(server, before) == [5, 10]


def test_a_list_that_cannot_be_emptied_is_bounded_and_reported(user, serve):
    refusing, dead, endless = GrowingSite(), GrowingSite(trigger=""), GrowingSite(25)
    refusing.mishaps[10] = lambda request: text("", 500)
    repeating = GrowingSite()
    repeating.mishaps = dict.fromkeys(range(5, 50, 5), lambda request: GrowingSite.batch(map(row, range(5))))
    guarded = GrowingSite()
    guarded.mishaps[5] = refusing.mishaps[10]
    script = "<script>fetch('/clicked')</script>"
    check = page(title="Just a moment...", text="Checking your browser before accessing the site.", head=script)
    guard = routes({"/": in_turn(guarded(SimpleNamespace(path="/")), check)}, guarded)
    servers = [serve(site) for site in (refusing, dead, endless, repeating, guard)]

    crawl_all(user, servers, LIST_BATCHES=3)

    assert [causes(user, server) for server in servers] == [
        ["the site answered HTTP 500"],
        ["its button brings nothing"],
        ["it had not ended after 3 batches"],
        ["its button brings nothing"],
        ["the site answered with a bot check"],
    ]
    assert "/clicked" not in paths(servers[-1])
    assert [len(collected(user, server)) for server in servers] == [10, 5, 20, 5, 5]

    refusing.mishaps.clear()
    crawl_all(user, servers[:3:2])
    for site, server in zip((refusing, endless), servers[:3:2], strict=True):
        assert (collected(user, server), causes(user, server)) == (site.paths(), [])


def test_max_pages_and_a_stop_end_a_walk(user, serve):
    site = GrowingSite(500)
    server = serve(site)
    user.crawl(server.url, max_pages=12, settings=QUICK)
    assert len(offsets(server)) <= 3
    assert causes(user, server) == ["its site has reached max_pages"]

    process = user.start(*site_command(server.url), settings=QUICK)
    wait_until(lambda: 25 in offsets(server))
    process.send_signal(signal.SIGINT)
    output = "".join(process.communicate())
    assert "Traceback" not in output
    assert max(offsets(server)) < 250
    assert causes(user, server)


def test_lists_that_bring_nothing_get_a_handful_of_tries_in_all_runs(user, serve):
    flat, tagged = GrowingSite(5, below="", trigger=""), GrowingSite(10)
    flat.lists |= {f"/part{name}/all": list(range(5)) for name in "abcdefgh"}
    tagged.lists |= {f"/thema/{name}": list(range(10)) for name in "abcdefgh"}
    servers = [serve(flat), serve(tagged)]

    def states():
        return [state for (state,) in user.sql("SELECT state FROM growing_lists ORDER BY site, state")]

    crawl_all(user, servers)
    assert sorted(states()) == [ListState.EMPTIED] * 4 + [ListState.FLAT] * 3 + [ListState.SKIPPED] * 11
    assert [causes(user, server) for server in servers] == [[], []]

    scripts = [paths(server).count("/app.js") for server in servers]
    flat.lists["/"] = list(range(20, 25))
    user.recrawl("-a", "all=1", settings=QUICK)
    assert [paths(server).count("/app.js") for server in servers] == scripts
