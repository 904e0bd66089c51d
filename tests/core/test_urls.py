import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request

from article_crawl.core.errors import InputError
from article_crawl.core.urls import hostname, join_url, normalize, path_hash, site_name, split_url, typed_url

SITE = "https://example.com"
TOKEN = "lit3py55t21z5v55vlm25s55"


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("HTTPS://user:secret@EXAMPLE.com.:443", f"{SITE}/"),
        ("http://Bücher.example:8080/ü", "http://xn--bcher-kva.example:8080/%C3%BC"),
        ("http://[0:0::1]:80/", "http://[::1]/"),
        ("//example.com/a/", f"{SITE}/a/"),
        (" ../a\n/b?#top ", f"{SITE}/a/b"),
        ("/%7e%41%2f%c3%bc?q=%26%2d+", f"{SITE}/~A%2F%C3%BC?q=%26-+"),
        ("/100%?a[]=1|2", f"{SITE}/100%25?a%5B%5D=1%7C2"),
        ("/a?z=1&UTM_Source=x&&b&fbclid=1&%75tm_term=y", f"{SITE}/a?z=1&b"),
        ("/?p=7&replytocom=31#respond", f"{SITE}/?p=7"),
        ("/a.html?showComment=1700000000#c1", f"{SITE}/a.html"),
        ("/a;jsessionid=1F.node1?PHPSESSID=1", f"{SITE}/a"),
        (f"/(X(1)S({TOKEN}))/a.aspx?session_id={TOKEN}&sid={'0f' * 16}", f"{SITE}/a.aspx"),
        (f"/({TOKEN})", f"{SITE}/"),
        ("/a/b/..;jsessionid=1", f"{SITE}/a/"),
    ],
)
def test_one_spelling(link, url):
    assert normalize(link, f"{SITE}/news/") == url


@pytest.mark.parametrize("path", ["/?sid=123", "/?s=pier", "/?session_id=2024", "/?ref=7&id=1", "/(A(b))/x;v=2", "//a"])
def test_what_names_content_is_kept(path):
    assert normalize(SITE + path) == SITE + path


@pytest.mark.parametrize(
    "link",
    ["", "/a", "mailto:a@b.c", "javascript:go()", "ftp://a/", "http://", "http://a..b/", "http://a:99999", "\ud800"],
)
def test_not_a_web_url(link):
    assert normalize(link) is None


PIECES = [*"/?&=#%;.:@[]\\|^'\" \té4e1(){}", "%2e", "%25", "utm_a", ";jsessionid=1", f"/(S({TOKEN}))"]


@settings(max_examples=1000)
@given(st.sampled_from(["/", "//a", "//1.1.1.1"]), st.lists(st.sampled_from(PIECES), max_size=10))
def test_result_is_stable_and_is_what_scrapy_fetches(start, pieces):
    url = normalize(start + "".join(pieces), SITE)
    if url is not None:
        assert url.isascii()
        assert normalize(url) == url == Request(url).url == join_url(*split_url(url))


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" example.com ", "http://example.com/"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("example.com:8000", "http://example.com:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        (f"example.com/@me?to={SITE}", f"http://example.com/@me?to={SITE}"),
        (f'"{SITE}"', f"{SITE}/"),
    ],
)
def test_typed_url(text, url):
    assert typed_url(text) == url


@pytest.mark.parametrize(
    "text",
    ["", "two words", "htps://a.com", "https//a.com", "file:///a", "/tmp/urls.txt", "./a", "me@a.com", "http://"],
)
def test_mistyped_url(text):
    with pytest.raises(InputError, match="URL"):
        typed_url(text)


def test_parts():
    assert split_url("http://www.example.com:81/a?b=/c") == (False, "www.example.com:81", "/a?b=/c")
    assert [site_name(host) for host in ("www.a.com:81", "www2.a.com")] == ["a.com:81", "www2.a.com"]
    assert [hostname(host) for host in ("a.com:81", "a.com", "[::1]:81", "[::1]")] == ["a.com", "a.com", "::1", "::1"]


def test_path_hash_ignores_only_the_order_of_distinct_keys():
    assert path_hash("/a?x=1&y=2&x=3") == path_hash("/a?y=2&x=1&x=3") != path_hash("/a?x=3&x=1&y=2")
    assert path_hash("/a&b") != path_hash("/b&a")


def test_path_hash_never_changes():
    assert path_hash("/") == -4667936858883809904


@given(
    st.sampled_from(
        ["example.com", "a.b:80", "a.b:443", "a.b:08", "1.2.3", "0x1.2.3.4", "a.b.", "xn--a", "a..b", ":1"]
    ),
    st.lists(st.sampled_from([*"a./:@~-!?&=#'%", "%D8", "%d8", "%2E", "%41", "utm_a=1"]), max_size=8).map("".join),
)
def test_the_shortcut_for_plain_urls_agrees_with_the_parser(host, path):
    assert normalize(f"http://{host}/{path}") == normalize(f"HTTP://{host}/{path}")
