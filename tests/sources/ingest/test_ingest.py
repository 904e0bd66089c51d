import asyncio
import gzip
import json
import subprocess
import time

from article_crawl.core.responses import Response
from article_crawl.demo import Reply
from article_crawl.store.warc import Capture, WarcWriter
from tests.sources.ingest.test_tweets import FULL, by_bob, flattened, page_of
from tests.support.sites import HTML, article, page, paths, routes, stories
from tests.support.user import wait_until
from tests.support.warcs import gzipped, response

SITE = "https://news.example"


def everything(user):
    """All rows and all archive files."""
    tables = ("sites", "pages", "fetches", "documents", "versions", "tallies", "yields", "plans")
    rows = [user.sql(f"SELECT * FROM {table} ORDER BY 1, 2, 3") for table in tables]
    return rows, {path.name: path.stat().st_size for path in user.crawl_dir.glob("warc/*")}


def on(day):
    return f"2025-06-{day:02d}T12:00:00Z"


def edited(number, words):
    return article(number, extra=f"<p>{words} The council has since confirmed these figures in writing.</p>").body


def test_captures_become_articles_and_versions_once(user):
    records = [
        response(f"{SITE}/", page("/a").body),
        response(f"{SITE}/a", article(0).body, date=on(1)),
        response(f"{SITE}/a", edited(0, "First update."), date=on(3)),
        response(f"{SITE}/a", edited(0, "First update."), date=on(5)),
        response(f"{SITE}/a", edited(0, "An older state."), date=on(4)),
        response(f"{SITE}/a", page(title="Are you a robot?").body, date=on(6)),
        response(f"{SITE}/b?ref=1", article(1).body),
        response(f"{SITE}/b", article(1).body),
        response(
            f"{SITE}/amp/c",
            article(
                2, canonical="/c", extra=f"<p>{stories()[9].paragraphs[0]}</p><p>{stories()[9].paragraphs[1]}</p>"
            ).body,
        ),
        response(f"{SITE}/c", article(2).body),
        response(f"{SITE}/amp/d", article(3, canonical="/d").body),
        response(f"{SITE}/cut", article(4).body[:999], fields={"WARC-Truncated": "length"}),
        response(f"{SITE}/torn", article(5).body),
    ]
    folder = user.folder / "in"
    folder.mkdir()
    (folder / "news").write_bytes(gzipped(records)[:-200])
    (folder / "news.cdx").write_text("CDX")

    async def write_rendered():
        writer, shell = WarcWriter(folder / "own"), b"<html><div id=app></div></html>"
        headers = [(b"Content-Type", b"text/html")]
        await writer.write(Capture(Response(f"{SITE}/e", time.time(), 200, headers, shell), rendered=article(6).body))
        await writer.close()

    asyncio.run(write_rendered())
    output = user.run("ingest", "in", code=1)
    assert "5 new, 2 new versions, 2 duplicates, 1 already known" in output
    assert "record 13: the file ends too soon" in output
    assert f"{SITE}/cut" in output and "news.cdx" in output
    articles = {each["url"].removeprefix(SITE): each for each in user.articles()}
    assert sorted(articles) == ["/a", "/amp/d", "/b", "/c", "/e"]
    first = articles["/a"]
    assert (first["version"], first["fetched_at"], first["found_via"]) == (4, "2025-06-05T12:00:00+00:00", "ingest")
    assert "First update." in first["text"]
    assert articles["/e"]["title"] == stories()[6].title
    user.assert_every_url_is_accounted_for()

    before = everything(user)
    assert "0 new, 0 new versions, 0 duplicates" in user.run("ingest", "in", code=1)
    assert everything(user) == before
    assert "Extracted 7 pages again; 0 came out differently." in user.run("reextract")
    user.assert_every_url_is_accounted_for()


def test_what_wget_saved_causes_no_traffic_and_hides_nothing_from_a_crawl(user, serve):
    table = {
        "/": page("/news/one-story", "/news/two-story"),
        "/news/one-story": Reply(200, HTML, iter([article(0, "/news/only-linked-here").body])),
        "/news/two-story": Reply(200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(article(1).body)),
        "/news/only-linked-here": article(2),
    }
    server = serve(routes(table))
    wget = ["wget", "--no-config", "--no-proxy", "-q", "-r", "-l1", "--delete-after", "--warc-file=saved", server.url]
    subprocess.run(wget, cwd=user.folder, check=True)
    server.log.clear()
    assert "2 new" in user.run("ingest", "saved.warc.gz")
    user.recrawl(rules=".*\t1s\n")
    assert paths(server) == []
    user.crawl(server.url)
    assert user.article_urls() == sorted(server.url + path for path in table if path != "/")
    assert sorted(paths(server)) == ["/", "/news/only-linked-here", "/robots.txt", "/sitemap.xml"]


def test_ingested_pages_meet_a_crawl(user, serve):
    table = {"/": page("/news/a-long-name"), "/news/a-long-name": article(0, "/b", "/c"), "/b": article(1)}
    server = serve(routes(table | {"/c": article(2, "/d"), "/d": article(3), "/f": article(5)}))
    user.crawl(server.url, max_pages=2)
    records = [
        response(f"{server.url}/news/a-long-name", edited(0, "An older state.")),
        response(f"{server.url}/a", article(0).body),
        response(f"{server.url}/b", article(1).body),
        response(f"{server.url}/c", article(2, "/d").body),
        response(f"{server.url}/e", article(4, "/f", "/never-seen", canonical="/never-seen").body),
    ]
    (user.folder / "old.warc").write_bytes(b"".join(records))
    server.log.clear()
    user.run("ingest", "old.warc")
    assert user.outcome(f"{server.url}/a") == "copy"
    user.run("reextract")
    user.crawl(server.url)
    assert sorted(path for path in paths(server) if len(path) == 2 or "never" in path) == ["/d", "/f"]
    assert user.article_urls() == [server.url + path for path in ("/b", "/c", "/d", "/e", "/f", "/news/a-long-name")]
    assert sorted(each["version"] for each in user.articles()) == [1] * 5 + [2]
    assert not any("An older state." in each["text"] for each in user.articles())
    user.assert_every_url_is_accounted_for()


def test_the_same_command_completes_a_killed_ingest(user):
    records = [response(f"{SITE}/{number}", article(number).body) for number in range(150)]
    (user.folder / "many.warc.gz").write_bytes(gzipped(records))
    process = user.start("ingest", "many.warc.gz")
    wait_until(lambda: any(path.stat().st_size > 80_000 for path in user.crawl_dir.glob("warc/*.open")))
    process.kill()
    process.wait()
    assert 0 < len(user.articles()) < 150
    user.run("ingest", "many.warc.gz")
    assert user.article_urls() == sorted(f"{SITE}/{number}" for number in range(150))
    assert {each["version"] for each in user.articles()} == {1}
    assert not list(user.crawl_dir.glob("warc/*.open"))


def test_tweets_are_stored_once_in_their_fullest_form(user):
    retweets = [by_bob(number, "RT @ann: Rates rise &amp; re…", "retweeted") for number in (7, 8)]
    lines = [json.dumps(retweets[0]), '{"id": "9", "te', "", json.dumps(page_of(retweets))]
    (user.folder / "raw.jsonl").write_bytes("\r\n".join(lines).encode("utf-16"))
    flat = [flattened(retweets[1]) | {"author": {"username": "renamed"}}, {"id": "20", "text": "Plain"}]
    (user.folder / "flat.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, flat)).encode()))
    output = user.run("ingest", "raw.jsonl", "flat.gz", code=1)
    assert "raw.jsonl, line 2: it is not valid JSON." in output
    assert "3 new, 1 completed, 1 already known" in output
    keys = ("url", "site", "authors", "article_id", "page_type", "text", "comment", "published_method")
    assert [tuple(each[key] for key in keys) for each in user.articles()] == [
        ("https://x.com/bob/status/7", "x.com", ["@bob"], "7", "retweet", FULL, None, "tweet"),
        ("https://x.com/bob/status/8", "x.com", ["@bob"], "8", "retweet", FULL, None, "tweet"),
        ("https://x.com/i/status/20", "x.com", [], "20", "tweet", "Plain", None, None),
    ]
    user.assert_every_url_is_accounted_for()
    before = everything(user)
    user.run("ingest", "flat.gz", "raw.jsonl", code=1)
    assert user.run("reextract") == "Extracted 0 pages again; 0 came out differently.\n"
    assert "from 0 requests" in user.recrawl()
    assert everything(user)[0][1:] == before[0][1:]
    with user.store() as store:
        assert store.yields.of_site(store.sites.named("x.com").id) == []
