import csv
import socket
import threading
import time

import pytest

from article_crawl.demo import Reply
from tests.crawls.test_kills import kill
from tests.support.sites import HTML, article, in_turn, page, paths, redirect, routes, text
from tests.support.user import wait_until


def command(**arguments):
    arguments = {"file": "list.txt"} | arguments
    return ["crawl", "urls", *(word for name, value in arguments.items() for word in ("-a", f"{name}={value}"))]


def write_list(user, urls):
    (user.folder / "list.txt").write_text("".join(f"{url}\n" for url in urls))


def answers(user):
    return [int(row[2]) for row in list(csv.reader((user.folder / "result.txt").read_text().splitlines()))[1:]]


def reasons(user):
    rows = csv.DictReader((user.folder / "result.failures.csv").read_text().splitlines())
    return {row["URL"]: row["Reason"] for row in rows}


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Gauge:
    """Counts the requests that are open on all servers together."""

    def __init__(self):
        self._lock = threading.Lock()
        self._open = self.most = 0

    def app(self, seconds):
        def answer(request):
            with self._lock:
                self._open += 1
                self.most = max(self.most, self._open)
            time.sleep(seconds)
            with self._lock:
                self._open -= 1
            if request.path == "/robots.txt":
                return text("", 404)
            return page(text="See LINK7 here" if int(request.path[1:]) % 3 == 0 else "No link here")

        return answer


def test_five_hundred_urls_on_many_hosts_give_an_exact_result_with_twenty_requests_open_at_most(user, serve):
    gauge = Gauge()
    hosts = [serve(gauge.app(0.3 if n % 10 == 0 else 0.05), host=f"127.0.1.{n}").url[7:] for n in range(1, 46)]
    hosts += [f"127.0.0.1:{closed_port()}", "127.0.2.1:1", "gone.test", "lost.test", "away.test"]
    rows = [(number, f"{hosts[number % 50]}/{number}") for number in range(500)]
    table = "".join(f'{1000 - number},"{url}",9616487,9.54\n' for number, url in rows)
    (user.folder / "list.txt").write_text(f'"Rank","URL","Linking Root Domains","mozRank"\n{table}')
    output = user.run(*command(term=r"link\d.*"))
    expected = "".join(f'{1000 - n},"http://{url}",{int(n % 3 == 0 and n % 50 < 45)}\n' for n, url in rows)
    assert (user.folder / "result.txt").read_text() == '"Rank","URL","Term Exists"\n' + expected
    assert 10 < gauge.most <= 20
    assert list(reasons(user)) == [f"http://{url}" for number, url in rows if number % 50 >= 45]
    assert "the host name was not found" in reasons(user)["http://gone.test/47"]
    assert "500 rows, 150 with the term, 50 could not be read" in output


def test_each_kind_of_row_gets_its_answer_and_nothing_else_is_fetched(user, serve):
    other = serve(routes({"/landing": page("/more", text="Café")}), host="127.0.0.2")
    legacy = Reply(200, {"Content-Type": "text/html; charset=iso-8859-1"}, "<p>Le CAFÉ".encode("latin-1"))
    table = {
        "/robots.txt": text("User-agent: *\nDisallow: /closed\nSitemap: /map.xml"),
        "/story": article(1, "/linked", extra="<!-- café -->", canonical="/other-spelling"),
        "/legacy": legacy,
        "/notes.txt": text("un cafe\u0301"),
        "/away": redirect(other.url + "/landing"),
        "/loop": redirect("/loop-2"),
        "/loop-2": redirect("/loop"),
        "/missing": Reply(404, HTML, "café".encode()),
        "/file.pdf": Reply(200, {"Content-Type": "application/pdf"}, "café".encode()),
        "/plain": page(text="tea"),
        "/wide.txt": Reply(200, {"Content-Type": "text/plain"}, "café".encode("utf-16")),
        "/refresh": page(head='<meta http-equiv="Refresh" content="0; url=/legacy">'),
    }
    server = serve(routes(table))
    listed = ["/story", "/legacy", "/notes.txt", "/away", "/story?utm_source=x", "/wide.txt", "/refresh", "/plain"]
    unread = ["/loop", "/missing", "/file.pdf", "/closed"]
    write_list(user, [*(server.url + path for path in listed + unread), "=1+1"])
    output = user.run(*command(term="café"), "-O", "pages.jsonl")
    assert answers(user) == [1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
    lines = (user.folder / "result.txt").read_text().splitlines()
    assert (lines[5], lines[13]) == (f'5,"{server.url}/story?utm_source=x",1', '13,"\'=1+1",0')
    expected = ["a redirect loop", "HTTP 404 Not Found", "it is no text, but application/pdf", "robots.txt forbids it"]
    assert list(reasons(user).values()) == [*expected, "line 13: '=1+1' is not a URL."]
    assert "/missing: HTTP 404" in output
    assert sorted(paths(server)) == sorted(table)
    assert paths(other) == ["/robots.txt", "/landing"]
    records = {record["url"].rpartition("/")[2]: record for record in user.read_lines("pages.jsonl")}
    assert sorted(records) == ["landing", "legacy", "plain", "story"]
    (match,) = records["story"]["matches"]
    assert (match["term"], match["count"], records["story"]["found_via"]) == ("café", 1, "list")
    assert "<!-- café -->" in match["snippet"]

    write_list(user, [server.url + "/story", server.url + "/plain"])
    user.run(*command(term="café", within="text"))
    assert answers(user) == [0, 0]
    assert not (user.folder / "result.failures.csv").exists()


def test_a_killed_run_resumes_and_a_finished_one_asks_afresh(user, serve):
    words, gate = ["c++"], threading.Event()

    def app(request):
        if request.path == "/20":
            gate.wait(60)
        return Reply(304) if request.headers["If-None-Match"] else Reply(200, HTML | {"ETag": "1"}, words[0].encode())

    server = serve(app)
    write_list(user, [f"{server.url}/{number}" for number in range(30)])
    asked = command(term="C++", literal=1)
    process = user.start(*asked, settings={"DOWNLOAD_DELAY": 0.1})
    wait_until(lambda: "/20" in paths(server))
    assert kill(process)
    gate.set()
    with user.store() as store:
        under_way = store.database.value("SELECT count(*) FROM leases")
    assert not (user.folder / "result.txt").exists()
    user.run(*asked)
    assert answers(user) == [1] * 30
    assert len(server.log) == 1 + 30 + under_way

    words[0] = "rust"
    user.run(*asked)
    assert answers(user) == [0] * 30


def test_cookie_checks_are_passed(user, serve):
    def guarded(name, elsewhere):
        def answer(request):
            if f"{name}=1" in (request.headers["Cookie"] or ""):
                return page(text="tide")
            return Reply(302, {"Location": elsewhere} | ({"Set-Cookie": f"{name}=1; Path=/"} if name == "a" else {}))

        return answer

    table = {"/a": guarded("a", "/a"), "/b": guarded("b", "/set"), "/c": guarded("c", "/set-wrong")}
    table["/set"] = Reply(302, {"Location": "/b", "Set-Cookie": "b=1"})
    table["/set-wrong"] = Reply(302, {"Location": "/c", "Set-Cookie": "other=1"})
    server = serve(routes(table))
    write_list(user, [f"{server.url}/{name}" for name in "abc"])
    user.run(*command(term="tide"))
    assert answers(user) == [1, 1, 0]
    assert list(reasons(user).values()) == ["a redirect loop"]


def test_a_resumed_list_asks_again_for_what_another_run_fetched_in_between(user, serve):
    table = {f"/{number}": redirect(f"/to/{number}") for number in range(6)}
    server = serve(routes(table | {f"/to/{number}": page(text="tide") for number in range(6)}))
    write_list(user, [server.url + path for path in table])
    user.run(*command(term="tide"), settings={"CLOSESPIDER_PAGECOUNT": 8, "DOWNLOAD_DELAY": 0.1})
    assert not (user.folder / "result.txt").exists()
    user.recrawl()
    user.run(*command(term="tide"))
    assert answers(user) == [1] * 6


def test_a_list_leaves_a_crawl_alone_and_the_crawl_goes_on_from_its_pages(user, serve):
    table = {"/": page("/1", "/2"), "/1": article(1), "/2": article(2, "/3"), "/3": article(3, extra="<p>Tide</p>")}
    server = serve(routes(table | {"/1": in_turn(*[text("busy", 500)] * 3, table["/1"])}))
    write_list(user, [server.url + "/2", server.url + "/1"])
    user.run(*command())
    assert user.article_urls() == [server.url + "/2"]
    assert not (user.folder / "result.txt").exists()
    output = user.crawl(server.url, term="tide<", max_pages=100)
    assert [bool(record["matches"]) for record in sorted(user.articles(), key=lambda each: each["url"])] == [0, 0, 1]
    assert "found on 1 page" in output
    assert paths(server).count("/2") == 1


def test_a_term_that_takes_too_long_costs_only_its_page(user, serve):
    server = serve(routes({"/slow": page(text="a" * 5000), "/quick": page(text="aab")}))
    write_list(user, [server.url + "/slow", server.url + "/quick"])
    user.run(*command(term=r"(a|aa)+\1(?:b|\d{9})"), settings={"EXTRACTION_TIMEOUT": 1})
    assert answers(user) == [0, 1]
    assert list(reasons(user).values()) == ["the term took too long on this page"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"term": "c++("}, "is not a valid regular expression"),
        ({"term": ""}, "The term is empty"),
        ({"term": "a", "within": "title"}, "within must be source or text"),
        ({"output": "out.txt"}, "add -a term"),
        ({"term": "a", "output": "list.txt"}, "would overwrite"),
        ({"term": "a", "output": "no/such/folder.txt"}, "cannot be written"),
        ({"file": "absent.txt"}, "Cannot read absent.txt"),
    ],
)
def test_mistakes_are_refused_before_anything_is_touched(user, arguments, message):
    write_list(user, ["127.0.0.1:1/"])
    assert message in user.run(*command(**arguments), code=2)
    assert not user.crawl_dir.exists()
