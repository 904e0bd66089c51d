import pickle

import pytest

from article_crawl.core.urls import normalize
from article_crawl.extraction.discovery import Robots
from article_crawl.extraction.discovery.robots import MAX_ROBOTS_BYTES

SITE = "https://news.example.com"


def robots(body, agent="article_crawl"):
    return Robots(body.encode() if isinstance(body, str) else body, f"{SITE}/robots.txt", agent)


def allowed(body, *paths, agent="article_crawl"):
    rules = robots(body, agent)
    return [path for path in paths if rules.allows(normalize(SITE + path))]


@pytest.mark.parametrize(
    ("rules", "open_path", "closed_path"),
    [
        ("Disallow: /", "/robots.txt", "/"),
        ("Disallow: /a", "/A", "/ab"),
        ("Allow: /a\nDisallow: /a/b", "/a/c", "/a/b"),
        ("Disallow: /a\nAllow: /a\nDisallow: /b", "/a", "/b"),
        ("Disallow: /*.pdf$", "/a.pdf?x", "/b/a.pdf"),
        ("Disallow: /*?sort=", "/a?page=2", "/a?sort=1"),
        ("Disallow: /\nAllow: /$", "/", "/a"),
        ("Disallow: /\nAllow: /a/index.html", "/a/index.html", "/a/"),
        ("Disallow: /ツ", "/テ", "/%E3%83%84"),
        ("Disallow: /%e3%83%84", "/テ", "/ツ"),
        ("Disallow: /caf%E9", "/caf%E8", "/caf%e9"),
        ("Disallow: /%62%61%7A", "/bar", "/baz"),
        ("Disallow: /a%2Fb", "/a/b", "/a%2fb"),
        ("Disallow: /a-%2A.html", "/a-b.html", "/a-*.html"),
        ("Disallow: /a-%24", "/a-", "/a-$"),
        ("Disallow: /*?f[", "/?f=1", "/?f[0]=1"),
        ("Disallow: /a b", "/a", "/a b"),
        ("Disallow:\n DISALLOW : /a # and\u2028Disallow: /b", "/b", "/a"),
        ("Disallow: /" + "*a" * 500 + "b", "/" + "a" * 2000, "/" + "a" * 2000 + "b"),
    ],
    ids=lambda value: value[:30],
)
def test_matching(rules, open_path, closed_path):
    assert allowed(f"User-agent: *\n{rules}", open_path, closed_path) == [open_path]


@pytest.mark.parametrize(
    "body",
    [
        "User-agent: *\nDisallow: /\nUser-agent: ARTICLE_CRAWL\nDisallow: /a",
        "User-agent: article_crawl/1.0\nDisallow: /a",
        "User-agent: article_crawl\nDisallow: /x\nUser-agent: b\nDisallow: /b\nUser-agent: article_crawl\nDisallow: /a",
        "User-agent: article\nUser-agent: crawl\nUser-agent: Mozilla\nDisallow: /\nUser-agent: *\nDisallow: /a",
        "User-agent: article_crawler\nDisallow: /\nUser-agent: *\nDisallow: /a",
        "User-agent: *\n\nSitemap: /s.xml\nNoindex: /x\nCrawl-delay: 1\nUser-agent: b\n\nDisallow: /a",
        "User-agent: *\nCrawl-delay: 1\n\nUser-agent: b\nDisallow: /\n\nUser-agent: *\nDisallow: /a",
        "User-agent: *\nDisallow:\nUser-agent: b\nDisallow: /\nUser-agent: *\nDisallow: /a",
        "Disallow: /b\rUser-agent: *\rDisallow: /a",
        "User-agent: *\r\nDisallow: /a".encode("utf-8-sig"),
        "User-agent: *\r\nDisallow: /a".encode("utf-16"),
        b"# caf\xe9\nUser-agent: *\nDisallow: /a\nDisallow: /\xff",
    ],
)
@pytest.mark.parametrize(
    "agent",
    [
        "article_crawl",
        "article_crawl/0.1 (+https://example.org/b)",
        "Mozilla/5.0 (compatible; Article_Crawl/0.1)",
        "Mozilla/5.0 (X11; Linux) Chrome/120 Safari/537.36 article_crawl/0.1",
    ],
)
def test_choice_of_group(body, agent):
    assert allowed(body, "/a", "/b", agent=agent) == ["/b"]


@pytest.mark.parametrize(
    "body", ["", "<html>Not found</html>", "User-agent: *\nDisallow: /\nUser-agent: article_crawl"]
)
def test_no_rules_allow_everything(body):
    assert allowed(body, "/a") == ["/a"]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_rules_match_their_own_bytes_whatever_the_encoding(start):
    body = start + b"User-agent: *\nDisallow: /caf\xe9\nDisallow: /\xe3\x83\x84"
    assert allowed(body, "/caf%E9", "/caf%E8", "/ツ") == ["/caf%E8"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_wide_encoding_hides_no_rule(encoding, mark):
    assert allowed(f"{mark}User-agent: *\r\nDisallow: /a".encode(encoding), "/a", "/b") == ["/b"]


def test_reading_stops_at_the_last_whole_line_within_the_limit():
    start, end = "User-agent: *\n#", "\nDisallow: /a\nDisallow: /"
    body = start + "-" * (MAX_ROBOTS_BYTES - len(start + end)) + end + "long\nDisallow: /b"
    assert allowed(body, "/a", "/b", "/list") == ["/b", "/list"]


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("2", 2), ("0", 0), ("0,5", 0.5), ("10s", 10), ("-1", None), ("inf", None), ("nan", None), ("9" * 400, 604_800)],
)
def test_crawl_delay(written, seconds):
    assert robots(f"User-agent: b\nCrawl-delay: 99\n\nUser-agent: *\nCrawl-delay: {written}").crawl_delay == seconds


def test_sitemaps_are_resolved_and_distinct():
    body = f"User-agent: *\nsitemap: /maps/index.xml\nSitemap: {SITE}/maps/index.xml\nSitemap:\nSitemap: ftp://a/b"
    assert robots(body).sitemaps == (f"{SITE}/maps/index.xml",)


def test_survives_pickling():
    assert not pickle.loads(pickle.dumps(robots("User-agent: *\nDisallow: /a"))).allows(f"{SITE}/a")
