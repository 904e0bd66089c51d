import csv
import json
import random
import signal
from contextlib import suppress
from xml.etree import ElementTree

import psutil
import pytest

from article_crawl.demo import Reply
from article_crawl.store import open_for_writing
from article_crawl.store.short_links import ShortLinks
from benchmarks.collection import generate
from tests.support.postgres import PASSWORD
from tests.support.sites import HTML, article, gaps, in_turn, page, paths, redirect, routes
from tests.support.user import wait_until

SCOPE = """Source,Name,Text Aliases,Twitter Handle,Associated Publisher,Tags
https://www.herald.example/,Herald & <Sons>,Herald|Daily Herald,@herald,Herald Group,left|Europe
not a source
@reporter,A Reporter,,,,
"""
LOOPBACK = {"ALLOWED_NETWORKS": "127.0.0.0/8"}


def table(user, name):
    with (user.folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def ingest_tweets(user, *tweets):
    lines = [
        json.dumps({"id": str(number), "text": text, "author": {"username": name}, "entities": {"urls": urls}})
        for number, (name, text, *links) in enumerate(tweets, 1)
        for urls in [[{"url": link, "expanded_url": link} for link in links]]
    ]
    (user.folder / "tweets.jsonl").write_text("\n".join(lines))
    user.run("ingest", "tweets.jsonl")


def test_a_crawl_and_tweets_give_citations_counts_and_a_graph(user, serve):
    body = (
        '<p>The council met on Monday. As <a href="https://news.herald.example/a">the Herald reported</a>, Mr. Lee left'
        " the U.S. in May. The Daily Herald’s editor, @reporter, stood by the story when she was asked about it.</p>"
        '<p>Nothing came from <a href="https://notherald.example/">a rival</a>, the Heralded Society, @herald_tv or'
        ' tips@herald.example, and <a href="/two">our own story</a> said as much at the time.</p>'
    )
    story = article(1, extra=body, title="=1+1 says the council")
    footer = b'<footer><a href="https://herald.example/partner">Herald</a> @herald</footer>'
    pages = {"/": page("/one", "/two"), "/one": Reply(200, HTML, story.body + footer), "/two": article(2)}
    server = serve(routes(pages))
    user.crawl(server.url)
    ingest_tweets(user, ("Herald", "Read the Herald, with @reporter"), ("Fan", "Ask the Herald RT @other: Hello"))
    (user.folder / "scope.csv").write_text(f"{SCOPE}{server.url},Our Paper\n")
    site = server.url.removeprefix("http://")

    output = user.run("citations", "scope.csv", "-o", "out.csv")

    assert "scope.csv, line 3: 'not a source' is not one URL" in output
    assert "Searched 4 articles for 3 sources: 5 citations in 3 articles." in output
    rows = table(user, "out.csv")
    assert rows[0] == {
        "url": f"{server.url}/one",
        "site": site,
        "title": "'=1+1 says the council",
        "published": user.articles()[0]["published"],
        "authors": "",
        "source": "https://www.herald.example/",
        "source_name": "Herald & <Sons>",
        "source_publisher": "Herald Group",
        "source_tags": "left; Europe",
        "kind": "link",
        "anchor": "the Herald reported",
        "link": "https://news.herald.example/a",
        "short_link": "",
        "sentence": "As the Herald reported, Mr. Lee left the U.S. in May.",
        "is_self": "false",
    }
    assert [(row["site"], row["kind"], row["anchor"]) for row in rows[1:]] == [
        (site, "alias", "Daily Herald"),
        (site, "handle", "'@reporter"),
        ("'@herald", "handle", "'@reporter"),
        ("'@fan", "alias", "Herald"),
    ]
    counts = table(user, "out-counts.csv")
    assert list(counts[0].values()) == [site, "https://www.herald.example/", "Herald & <Sons>", "2", "1", "1", "1", "0"]
    graph = ElementTree.parse(user.folder / "out.gexf")
    assert {node.get("id"): node.get("label") for node in graph.findall(".//{*}node")} == {
        site: "Our Paper",
        "herald.example": "Herald & <Sons>",
        "@reporter": "A Reporter",
        "@herald": "@herald",
        "@fan": "@fan",
    }
    assert [(edge.get("source"), edge.get("target"), edge.get("weight")) for edge in graph.findall(".//{*}edge")] == [
        (site, "herald.example", "2"),
        (site, "@reporter", "1"),
        ("@fan", "herald.example", "1"),
        ("@herald", "@reporter", "1"),
    ]

    options = "--self-citations --any-twitter --suffix .example --site", site, "--counts c.xlsx --graph g.gexf"
    with open_for_writing(user.place) as store, store.transaction():  # as a running crawl does
        user.run("citations", "scope.csv", "-o", "all.jsonl", *" ".join(options).split())
    assert [(row["source"], row["is_self"]) for row in user.read_lines("all.jsonl")[3:]] == [
        ("notherald.example", False),
        ("@herald_tv", False),
        (server.url, True),
    ]
    assert (user.folder / "c.xlsx").exists() and (user.folder / "g.gexf").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name the file to write"),
        ("-o scope.csv", "scope.csv is the scope table"),
        ("-o out.csv --counts nowhere/counts.csv", "its folder does not exist"),
        ("-o out.csv --suffix co/il", "--suffix takes a name such as .co.il"),
    ],
)
def test_bad_options_are_refused(user, words, message):
    (user.folder / "scope.csv").write_text(SCOPE)
    assert message in user.run("citations", "scope.csv", *words.split(), code=2)
    assert (user.folder / "scope.csv").read_text() == SCOPE


def expand(*servers):
    hosts = ",".join(server.url.removeprefix("http://") for server in servers)
    return "citations", "scope.csv", "-o", "out.jsonl", "--expand", "--no-default-shorteners", "--shortener", hosts


@pytest.mark.databases
def test_short_links_are_resolved_politely_and_remembered(user, serve):
    final = serve(routes({}), host="127.0.0.3")
    second = serve(routes({"/b": redirect("https://herald.example/chained")}), host="127.0.0.2")
    refresh = b'<head><noscript><META http-equiv="refresh" content="0;URL=https://herald.example/?a=1&amp;b=2">'
    answers = {
        "/busy": in_turn(Reply(429, {"Retry-After": "0.6"}), redirect(f"{final.url}/story")),
        "/chain": redirect(f"{second.url}/b"),
        "/meta": Reply(200, HTML, refresh),
        "/later": in_turn(Reply(404), redirect("https://x.com/reporter/status/1", 302)),
        "/loop": redirect("/round"),
        "/round": redirect("/loop"),
    }
    first = serve(routes(answers))
    links = [first.url + path for path in ("/busy", "/chain", "/meta", "/later", "/loop")]
    ingest_tweets(user, ("a", "News", *links, f"{final.url}/other"), ("b", "Again", links[1]))
    (user.folder / "scope.csv").write_text(f"{SCOPE}{final.url}/story\n")

    assert "add it to ALLOWED_NETWORKS" in user.run(*expand(first, second))
    assert not first.log

    output = user.run(*expand(first, second), settings=LOOPBACK | {"DOWNLOAD_DELAY": 0.1})
    assert "6 resolved, 1 failed, 0 left" in output and "HTTP 404" in output
    assert sorted(paths(first)) == sorted([*answers, "/busy"])
    assert (paths(second), paths(final)) == (["/b"], [])
    assert min(gaps(first.log)) >= 0.09 and gaps(first.log)[paths(first).index("/busy")] >= 0.55
    rows = user.read_lines("out.jsonl")
    assert [(row["short_link"], row["link"]) for row in rows] == [
        (links[0], f"{final.url}/story"),
        (links[1], "https://herald.example/chained"),
        (links[2], "https://herald.example/?a=1&b=2"),
        (links[1], "https://herald.example/chained"),
    ]

    first.log.clear()
    user.run("citations", "scope.csv", "-o", "again.jsonl")
    assert (user.read_lines("again.jsonl"), first.log) == (rows, [])
    user.run(*expand(first, second), settings=LOOPBACK)
    assert paths(first) == ["/later"]
    assert user.read_lines("out.jsonl")[3]["source"] == "@reporter"


@pytest.mark.databases
def test_a_short_link_may_be_of_any_length(user):
    url = f"https://t.co/{random.Random(1).randbytes(4000).hex()}"
    with open_for_writing(user.place) as store:
        known = ShortLinks(store.database)
        with store.transaction():
            known.save(f"{url}a", "https://herald.example/", None, 5)
        assert [known.chain(url + end)[1:] for end in "ab"] == [["https://herald.example/"], []]
        assert (known.origins(), known.tried_at(f"{url}a")) == (("https://t.co/",), 5)


def test_a_host_that_refuses_is_left_alone(user, serve):
    resting = serve(lambda request: Reply(503, {"Retry-After": "3600"}))
    broken = serve(lambda request: Reply(500), host="127.0.0.2")
    ingest_tweets(
        user, ("a", "News", *(f"{server.url}/{number}" for server in (resting, broken) for number in range(9)))
    )
    (user.folder / "scope.csv").write_text(SCOPE)
    for _ in range(2):
        output = user.run(*expand(resting, broken), settings=LOOPBACK | {"HOST_BACKOFF": 0})
        assert "is left alone until" in output and "has failed 8 times in a row" in output
        assert (
            f"on {resting.url.removeprefix('http://')}: HTTP 503" not in output
        )  # its link is left, and has not failed
    assert len(resting.log) == 1
    assert len(set(paths(broken))) == 6  # three tries each, and the second run starts with links not yet tried


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_expansion_keeps_its_answers(user, serve, stop, code):
    server = serve(lambda request: redirect(f"https://herald.example{request.path}"))
    ingest_tweets(user, ("a", "News", *(f"{server.url}/{number}" for number in range(40))))
    (user.folder / "scope.csv").write_text(SCOPE)
    process = user.start(*expand(server), settings=LOOPBACK | {"DOWNLOAD_DELAY": 0.2})
    wait_until(lambda: len(server.log) >= 3)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == code
    user.run(*expand(server), settings=LOOPBACK)
    assert len(user.read_lines("out.jsonl")) == 40
    assert len(server.log) <= 41


def test_workers_change_nothing_and_end_with_the_command(user):
    generate(user.crawl_dir, 1100)
    if user.place != user.crawl_dir:
        user.run("migrate")
    # Such common words fill a batch before its range ends.
    scope = (user.crawl_dir / "scope-1000.csv").read_text() + "words.example,,that|with\n"
    (user.folder / "scope.csv").write_text(scope)
    for workers in (1, 2):
        user.run("citations", "scope.csv", "-o", f"{workers}.jsonl", settings={"EXTRACTION_WORKERS": workers})
    for name in ("{}.jsonl", "{}-counts.jsonl", "{}.gexf"):
        assert (user.folder / name.format(1)).read_bytes() == (user.folder / name.format(2)).read_bytes()
    rows = user.read_lines("2.jsonl")
    assert sum(row["citations"] for row in user.read_lines("2-counts.jsonl")) == len(rows) > 8000

    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        process = user.start("citations", "scope.csv", "-o", "stopped.csv", settings={"EXTRACTION_WORKERS": 2})
        children = psutil.Process(process.pid).children
        wait_until(lambda children=children: len(children()) == 2)
        workers = children()
        assert not any(PASSWORD in word for worker in workers for word in worker.cmdline())
        process.send_signal(stop)
        assert process.communicate() == ("", "")
        assert process.returncode == code
        wait_until(lambda workers=workers: not any(map(is_running, workers)))
        assert not (user.folder / "stopped.csv").exists()


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
