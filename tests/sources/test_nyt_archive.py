import threading

import pytest
from scrapy.settings import Settings

from article_crawl.demo import Reply
from article_crawl.sources.nyt.docs import record_of
from article_crawl.spiders.nyt_archive import NytArchiveSpider
from tests.support.nyt import JSON, KEY, archive_api, doc, fault
from tests.support.sites import article, routes
from tests.support.warcs import response


def command(server, since, until, *words):
    settings = ("-s", f"NYT_API_URL={server.url}", "-s", "DOWNLOAD_DELAY=0")
    return ("crawl", "nyt_archive", "-a", f"since={since}", "-a", f"until={until}", *settings, *words)


def asked(server):
    months = [each.path.partition("/v1/")[2].partition(".")[0] for each in server.log if "/v1/" in each.path]
    server.log.clear()
    return months


def two_a_month(month):
    return [doc(f"{month}-05", 1), doc(f"{month}-25", 2)]


@pytest.fixture
def user(user):
    user.environment["NYT_API_KEY"] = KEY
    return user


def test_a_doc_fills_the_keys_and_may_lack_any():
    record = record_of(doc("2019-01-05", 1))
    assert record["authors"] == ["Ann Lee", "Bo Diaz Jr.", "Cy Roe"]
    facets = [record[key] for key in ("subjects", "people", "organizations", "places")]
    assert facets == [["Harbors"], ["Ruiz, Ana"], ["Senate"], ["Ohio"]]
    keys = ("text", "description", "print_title", "section", "page_type", "page_subtype")
    assert [record[key] for key in keys] == [
        "The harbor is open.",
        "Ships & docks.",
        "In Print",
        "U.S.",
        "article",
        "News",
    ]
    for nothing in (None, [], "", {}, [None]):
        bare = record_of(dict.fromkeys(doc("2019-01-05", 1), nothing))
        assert (bare["title"], bare["authors"], bare["text"], bare["tags"]) == (None, [], "", [])
    assert record_of({"byline": {"person": [{"firstname": "Ann", "lastname": "Lee"}]}})["authors"] == ["Ann Lee"]


def test_calls_are_twelve_seconds_apart_unless_the_command_line_says_otherwise():
    for delay, priority, expected in (0, "project", 12), (30, "project", 30), (0, "cmdline", 0):
        settings = Settings()
        settings.set("DOWNLOAD_DELAY", delay, priority)
        NytArchiveSpider.update_settings(settings)
        assert settings.getint("DOWNLOAD_DELAY") == expected


@pytest.mark.databases
def test_a_killed_run_resumes_and_feeds_the_whole_window(user, serve):
    is_asked, is_killed = threading.Event(), threading.Event()
    untitled = {"headline": {"main": "No Title"}, "abstract": None, "lead_paragraph": None}

    def docs_of(month):
        if month == "2019-02":
            is_asked.set()
            is_killed.wait(60)
            large = [doc("2019-02-09", number, multimedia=["x" * 500_000], **untitled) for number in range(42)]
            return [*large, doc("2019-02-09", 99, web_url="")]
        return two_a_month(month)

    server = serve(archive_api(docs_of))
    process = user.start(*command(server, "2019-01-10", "2019-03-10"))
    assert is_asked.wait(60)
    process.kill()
    process.wait()
    is_killed.set()
    assert asked(server) == ["2019/1", "2019/2"]
    output = user.run(*command(server, "2019-01-10", "2019-03-10", "-O", "out.jsonl"))
    assert asked(server) == ["2019/2", "2019/3"]
    assert "43 new articles" in output and "2 read, 1 done before, 0 left" in output and "1 doc without" in output
    records = user.read_lines("out.jsonl")
    assert sorted(each["url"] for each in records) == user.article_urls() and len(records) == 44
    assert {(each["is_partial"], each["found_via"], each["version"]) for each in records} == {(True, "api", 1)}
    assert records[0]["published"] == "2019-01-25T16:33:41+00:00"
    user.run(*command(server, "2019-01", "2019-01", "-O", "out.jsonl"))
    assert (asked(server), len(user.read_lines("out.jsonl"))) == (["2019/1"], 2)
    assert "from 0 requests" in user.recrawl()
    user.assert_every_url_is_accounted_for()


def test_refusals_and_failures_are_explained_without_the_key(user, serve):
    busy = [fault(429, "Spike arrest")] * 2
    replies = {
        "2019-02": Reply(200, JSON, b" " * 200_000),
        "2019-03": Reply(200, JSON, b'{"response": {"docs": [{"web_url": "h'),
        "2019-05": Reply(302, {"Location": f"/elsewhere?api-key={KEY}"}),
        "2019-06": fault(429, f"Quota violation for {KEY}"),
    }
    server = serve(archive_api(lambda month: busy.pop() if busy else replies.get(month) or two_a_month(month)))
    settings = {"LOG_LEVEL": "DEBUG", "DOWNLOAD_MAXSIZE": 100_000, "SUMMARY_FILE": "summary.json", "RETRY_TIMES": 1}
    output = user.run(*command(server, 2019, 2019), settings=settings | {"NYT_API_KEY": KEY}, code=1)
    assert asked(server) == [f"2019/{month}" for month in (1, 1, 1, 2, 3, 4, 5, 6, 6, 6)]
    for words in ("daily quota", "2019-02: more than 100,000 bytes", "2019-03: a doc cannot", "2019-05: HTTP 302"):
        assert words in output
    assert "api-key=***" in output and len(user.articles()) == 4
    assert not [path for path in user.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert "NYT_DAILY_CALLS" in user.run(*command(server, 2020, 2020), settings={"NYT_DAILY_CALLS": 9}, code=1)
    assert asked(server) == ["2020/1"]
    output = user.run(*command(server, 2021, 2021), settings={"NYT_API_KEY": f"wrong-{KEY}"}, code=1)
    assert "refused NYT_API_KEY" in output and asked(server) == ["2021/1"]
    del user.environment["NYT_API_KEY"]
    assert "Set the environment variable NYT_API_KEY" in user.run(*command(server, 2021, 2021), code=2)


def test_a_page_completes_its_record_and_is_never_replaced_by_it(user, serve):
    path = "/2019/01/05/us/story-{}.html".format
    site = serve(routes({path(0): article(0)}))
    server = serve(archive_api(lambda month: [doc(f"{month}-05", number, site.url) for number in range(3)]))
    for number in (1, 2):
        capture = response(site.url + path(number), article(number).body)
        (user.folder / f"{number}.warc").write_bytes(capture)
    (user.folder / "list.txt").write_text(site.url + path(0))
    user.run("ingest", "2.warc")
    user.run(*command(server, "2019-01-01", "2019-01-06"))
    assert [each["is_partial"] for each in user.articles()] == [False, True, True]
    assert "1 completed" in user.run("crawl", "urls", "-a", "file=list.txt")
    user.run("ingest", "1.warc")
    user.run(*command(server, "2019-01", "2019-01"))
    assert [(each["is_partial"], each["version"], each["word_count"] > 50) for each in user.articles()] == [
        (False, 1, True)
    ] * 3
