import pytest

from article_crawl.extraction.reader import read_page
from article_crawl.extraction.walls.cookie_setters import is_plain_setter
from article_crawl.extraction.walls.notices import BOT_CHECK


def notice_of(code, before=""):
    html = f"<!doctype html><title>Gazette</title>{before}<script>{code}; location.reload()</script>"
    return read_page(html, "https://example.com/news/1").notice


@pytest.mark.parametrize(
    "code",
    [
        "document.cookie = 'js=1; path=/; max-age=' + 60 * 60 * 24",
        "document.cookie = `w=${screen.width * devicePixelRatio}; max-age=${60 * 60}`",
        "var d = new Date(); d.setTime(d.getTime() + 24*3600*1000); document.cookie = 'a=b;expires=' + d.toUTCString()",
        "// the reader's zone\nif (document.cookie.indexOf('tz=') == -1) document.cookie = 'tz=' + zone()",
    ],
)
def test_a_script_that_notes_a_setting_is_no_bot_check(code):
    assert notice_of(code) is None


@pytest.mark.parametrize(
    ("code", "before"),
    [
        ("var a = 1200, b = 34; document.cookie = 'k=' + (a + b)", ""),
        ("document.cookie = `k=${1234 * 99}`", ""),
        ("let n = 0; while (!test(n)) n++; document.cookie = 'k=' + n", ""),
        ("document.cookie = 'k=' + atob('c2VjcmV0')", ""),
        ("document.cookie = 'k=' + 'terces'.split('').reverse().join('')", ""),
        ("document.cookie = 'k=' + solve()", '<script src="/solver.js"></script>'),
        ("document.cookie = '__ddg2=abc'", ""),
        ("if (!navigator.webdriver) document.cookie = 'k=1'", ""),
        ("document.cookie = 'k=1'", "<p>Checking your browser before accessing the site.</p>"),
    ],
)
def test_a_proof_or_a_guard_is_a_bot_check(code, before):
    assert notice_of(code, before) == BOT_CHECK


def test_script_files_count_once_they_are_known():
    html = '<script src="/set.js"></script>'
    assert is_plain_setter(html, {"https://example.com/set.js": "document.cookie = 'js=1'"})
    assert not is_plain_setter(html, {"https://example.com/set.js": "document.cookie = 'k=' + (7 ^ 5)"})
