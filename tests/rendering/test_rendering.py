"""Real Chromium, through the command line."""

import socket
import threading
from collections import Counter

from warcio.archiveiterator import ArchiveIterator

from article_crawl.demo import Reply
from tests.support.shells import SCRIPT, inline, processes_of, script_site, shell, story_data, story_html
from tests.support.sites import HTML, article, gaps, page, paths, redirect, routes, sitemap, stories, text
from tests.support.user import wait_until

BEACON = '<script>fetch("/beacon")</script>'


def texts(user):
    return {record["url"].split("/", 3)[3]: record["text"] for record in user.articles()}


def told(number):
    return "\n".join(stories()[number].paragraphs)


def test_shells_are_rendered_and_plain_pages_are_not(user, serve):
    media = '<img src="/photo.png"><video src="/clip.mp4" autoplay></video><iframe src="/forbidden-frame"></iframe>'
    font = "<style>@font-face{font-family:a;src:url(/font.woff2)}body{font-family:a}</style>"
    shadow = f'document.querySelector("story-view").attachShadow({{mode:"open"}}).innerHTML = {story_html(5)}'
    table = script_site(1, 2) | {
        "/": page("/plain", "/story/1", "/late", "/no-timers", "/shadow", "/moved", "/to-forbidden", head=BEACON),
        "/robots.txt": text("User-agent: *\nDisallow: /forbidden"),
        "/plain": article(0, extra=BEACON),
        "/story/1": shell(body=f'<div id="root"></div>{media}{font}'),
        "/api/story/1": story_data(1, "/story/2"),
        "/late": inline(f"setTimeout(() => root.innerHTML = {story_html(3)}, 1200)"),
        "/no-timers": inline("", headers={"Content-Security-Policy": "sandbox"}),
        "/shadow": inline(shadow, body="<story-view></story-view>"),
        "/moved": inline('location.href = "/new-home"'),
        "/new-home": article(4),
        "/to-forbidden": inline('location.replace("/forbidden")'),
    }
    server = serve(routes(table))
    user.crawl(server.url, "-O", "out.jsonl")
    numbers = {"plain": 0, "story/1": 1, "story/2": 2, "late": 3, "new-home": 4, "shadow": 5}
    assert texts(user) == {path: told(number) for path, number in numbers.items()}
    assert len(user.read_lines("out.jsonl")) == 6
    assert Counter(paths(server)) == dict.fromkeys([*table, "/sitemap.xml"], 1)
    assert {entry.headers["User-Agent"].split("/")[0] for entry in server.log} == {"article_crawl"}
    assert (user.outcome(server.url + "/moved"), user.outcome(server.url + "/forbidden")) == ("redirect", "disallowed")
    assert user.outcome(server.url + "/no-timers") == "page"
    assert processes_of(user) == []
    user.assert_every_url_is_accounted_for()

    (warc,) = (user.crawl_dir / "warc").iterdir()
    with warc.open("rb") as file:
        records = [(each.rec_type, each.rec_headers) for each in ArchiveIterator(file, check_digests="raise")]
    responses = {headers["WARC-Record-ID"] for kind, headers in records if kind == "response"}
    conversions = [headers["WARC-Refers-To"] for kind, headers in records if kind == "conversion"]
    assert len(conversions) == 4
    assert set(conversions) <= responses
    before = user.articles()
    user.run("reextract")
    assert user.articles() == before


def test_a_rendered_article_keeps_its_history_and_survives_a_failing_api(user, serve):
    table = script_site(1, 2, 3, 4) | {"/": page(*(f"/story/{number}" for number in (1, 2, 3, 4)))}
    table["/story/1"] = lambda request: Reply(304) if request.headers["If-None-Match"] else shell(headers={"ETag": "1"})
    rest = 'fetch("/rest").then((r) => r.json()).then((html) => document.querySelector("article").outerHTML = html)'
    teaser = article(5).body.decode().rsplit("<p>", 2)[0]
    table |= {"/story/5": Reply(200, HTML, f"{teaser}</article><script>{rest}</script>".encode())}
    table |= {"/rest": text(story_html(5)), "/api/story/4": story_data(4, "/story/5")}
    server = serve(routes(table))
    user.crawl(server.url, settings={"RENDER_ALWAYS": "/story/5"})
    edited = [*stories()[1].paragraphs, "Correction: the council voted on Tuesday, and not on Monday as first stated."]
    table |= {
        "/api/story/1": story_data(1, paragraphs=edited),
        "/api/story/3": text("down", 500),
        "/api/story/4": text("gone", 410),
        "/rest": text("down", 500),
    }
    user.recrawl(rules=".*/story/ 0.001")
    assert {record["url"][-1]: record["version"] for record in user.articles()} == {
        "1": 2,
        "2": 1,
        "3": 1,
        "4": 1,
        "5": 1,
    }
    assert [record["url"][-1] for record in user.articles() if record["removed"]] == ["4"]
    expected = {"story/1": "\n".join(edited)} | {f"story/{number}": told(number) for number in (2, 3, 4, 5)}
    assert texts(user) == expected
    user.recrawl(settings={"RENDER": "never"})
    assert texts(user) == expected


def test_pages_that_are_built_late_or_in_parts_come_out_whole(user, serve):
    module = {"Content-Type": "text/javascript", "Cache-Control": "no-cache", "ETag": "1"}
    show = Reply(200, module, b"export const show = (html) => root.innerHTML = html")
    importer = '<script type="module">import {show} from "/lib"; show(%s)</script>'
    lazy = f"new IntersectionObserver(([seen]) => seen.isIntersecting && (root.innerHTML = {story_html(3)}))"
    table = {
        "/module/1": shell(importer % story_html(1)),
        "/module/2": shell(importer % story_html(2)),
        "/lib": redirect("/lib@2/index.js", 302),
        "/lib@2/index.js": Reply(200, module, b'export * from "./show.js"'),
        "/lib@2/show.js": lambda request: Reply(304) if request.headers["If-None-Match"] else show,
        "/lazy": inline(f"{lazy}.observe(root)", body='<div style="height:3000px"></div><div id="root"></div>'),
        "/menu-first": inline(
            'history.pushState(null, "", "/deep/"); root.innerHTML = "<a href=plain>Home</a>";'
            f'setTimeout(() => root.insertAdjacentHTML("beforeend", {story_html(4)}), 1000)'
        ),
        "/deep/plain": article(5),
        "/reloading": inline('document.cookie = "ok=1"; location.reload()'),
    }
    server = serve(routes(table | {"/": page("/module/1", "/module/2", "/lazy", "/menu-first", "/reloading")}))
    assert "/reloading: it reloads itself" in user.crawl(server.url, settings={"RENDER_CONCURRENCY": 1})
    numbers = {"module/1": 1, "module/2": 2, "lazy": 3, "menu-first": 4, "deep/plain": 5}
    assert texts(user) == {path: told(number) for path, number in numbers.items()}
    assert [entry.status for entry in server.log if entry.path.endswith("show.js")] == [200, 304]


def test_without_a_browser_plain_pages_are_collected_and_a_later_run_gets_the_rest(user, serve):
    server = serve(routes(script_site(1, 2) | {"/": page("/plain", "/story/1", "/story/2"), "/plain": article(0)}))
    user.environment |= {"PATH": str(user.folder), "PLAYWRIGHT_BROWSERS_PATH": str(user.folder)}
    output = user.crawl(server.url)
    assert "2 pages needed rendering, but no browser was found" in output
    assert "playwright install chromium" in output
    assert list(texts(user)) == ["plain"]
    assert user.outcome(server.url + "/story/1") == "unrendered"

    (broken := user.folder / "broken").write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    assert "2 pages needed rendering, but" in user.crawl(server.url, settings={"BROWSER_PATH": broken})

    del user.environment["PATH"], user.environment["PLAYWRIGHT_BROWSERS_PATH"]
    assert "No browser" not in user.crawl(server.url, "-O", "later.jsonl")
    assert sorted(record["text"] for record in user.read_lines("later.jsonl")) == sorted([told(1), told(2)])
    assert paths(server).count("/plain") == 1


def test_a_list_that_resumes_with_a_browser_gets_the_pages_that_lacked_one(user, serve):
    is_killed, body = threading.Event(), article(2, extra=BEACON).body

    def forced(request):
        return Reply(304) if "If-None-Match" in request.headers else Reply(200, HTML | {"ETag": '"1"'}, body)

    server = serve(routes(script_site(1) | {"/forced": forced, "/slow": lambda _: is_killed.wait(60) and page()}))
    (user.folder / "list.txt").write_text("".join(f"{server.url}/{path}\n" for path in ("story/1", "forced", "slow")))
    command = ("crawl", "urls", "-a", "file=list.txt", "-s", "RENDER_ALWAYS=/forced")
    user.environment |= {"PATH": str(user.folder), "PLAYWRIGHT_BROWSERS_PATH": str(user.folder)}
    first = user.start(*command)
    wait_until(lambda: "/slow" in paths(server) and user.sql("SELECT sum(is_done) FROM picks") == [(2,)], pause=0.05)
    first.kill()
    first.wait()
    is_killed.set()

    del user.environment["PATH"], user.environment["PLAYWRIGHT_BROWSERS_PATH"]
    assert "3 rows, 0 could not be read" in user.run(*command)
    assert texts(user) == {"story/1": told(1), "forced": told(2)}
    assert "/beacon" in paths(server)


def test_rendering_stops_where_it_adds_nothing_and_patterns_overrule_that(user, serve):
    useless = [f"/widget/{number}" for number in range(30)]
    table = {path: inline('fetch("/ran" + location.pathname)') for path in [*useless, "/never"]}
    table |= script_site(1) | {"/forced": article(2, extra='<script>fetch("/ran/forced")</script>')}
    server = serve(routes(table))
    table["/sitemap.xml"] = sitemap([server.url + path for path in [*useless, "/story/1", "/never", "/forced"]])
    table["/"] = page()
    user.crawl(server.url, settings={"RENDER_NEVER": "/never", "RENDER_ALWAYS": "/forced"})
    ran = [path.removeprefix("/ran") for path in paths(server) if path.startswith("/ran/")]
    assert 4 <= len(set(ran) & set(useless)) <= 12
    assert set(ran) - set(useless) == {"/forced"}
    assert texts(user) == {"story/1": told(1), "forced": told(2)}
    assert all(user.outcome(server.url + path) == "page" for path in useless)


def test_a_public_page_cannot_make_the_browser_reach_a_private_address(user, serve):
    private = serve(routes({}, text("secret")), host="127.0.0.3")
    datagrams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    listener = socket.create_server(("127.0.0.3", 0))
    with datagrams, listener:
        datagrams.bind(("127.0.0.3", 0))
        stun, raw = (f"127.0.0.3:{each.getsockname()[1]}" for each in (datagrams, listener))
        attempts = f"""
            fetch("{private.url}/fetch"); fetch("/bounce"); fetch("http://inner.test:{private.port}/by-name");
            navigator.sendBeacon("{private.url}/beacon"); window.open("{private.url}/popup");
            new WebSocket("ws://{raw}/"); new EventSource("{private.url}/events");
            new Worker(URL.createObjectURL(new Blob(['fetch("{private.url}/worker")'])));
            const peer = new RTCPeerConnection({{iceServers: [
                {{urls: "stun:{stun}"}}, {{urls: "turn:{raw}?transport=tcp", username: "a", credential: "b"}}]}});
            peer.createDataChannel("x"); peer.createOffer().then((offer) => peer.setLocalDescription(offer));
            setTimeout(() => root.innerHTML = {story_html(1)}, 1000);
        """
        markup = (
            f'<div id="root"></div><iframe src="{private.url}/frame"></iframe><script src="{private.url}/js"></script>'
            f'<link rel="preconnect" href="http://{raw}"><link rel="prefetch" href="{private.url}/prefetch">'
        )
        table = {"/": page("/story"), "/story": inline(attempts, body=markup), "/bounce": redirect(private.url + "/x")}
        public = serve(routes(table))
        user.environment["TEST_STUB_DNS"] = '{"inner.test": ["127.0.0.3"]}'
        user.crawl(public.url, settings={"ALLOWED_NETWORKS": "127.0.0.1/32"})
        assert texts(user) == {"story": told(1)}
        assert "/bounce" in paths(public)
        assert private.log == []
        for each in (datagrams, listener):
            each.setblocking(False)
        for receive in (lambda: datagrams.recv(1), listener.accept):
            try:
                raise AssertionError(receive())
            except BlockingIOError:
                pass


def test_a_host_rests_after_a_render_and_a_failed_request_is_retried(user, serve):
    answers = [text("busy", 503), story_data(2)]
    table = script_site(1, 2) | {"/": page("/story/1", "/story/2"), "/api/story/2": lambda request: answers.pop(0)}
    table["/app.js"] = redirect("/app-2.js", 302)
    server = serve(routes(table | {"/app-2.js": SCRIPT}))
    user.crawl(server.url, settings={"DOWNLOAD_DELAY": 0.4})
    assert texts(user) == {"story/1": told(1), "story/2": told(2)}
    waits = [
        gap for gap, entry in zip(gaps(server.log), server.log[1:], strict=True) if entry.path.startswith("/story")
    ]
    assert len(waits) == 3
    assert min(waits) >= 0.4


def test_a_crawl_with_no_shell_starts_no_browser(user, serve):
    seen = []

    def last_page(request):
        seen.extend(" ".join(process.cmdline()) for process in processes_of(user))
        return article(1)

    server = serve(routes({"/": page("/first", head=BEACON), "/first": article(0, "/last"), "/last": last_page}))
    user.crawl(server.url)
    assert seen
    assert [command for command in seen if "python" not in command.split()[0].rpartition("/")[2]] == []
