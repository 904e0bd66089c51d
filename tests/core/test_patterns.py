import pytest

from article_crawl.core.errors import InputError
from article_crawl.core.patterns import UrlPattern, compile_pattern


def test_a_pattern_that_backtracks_without_end_is_given_up(caplog):
    pattern = UrlPattern(r"/(a|aa)+$|/fine", "The include pattern")
    assert pattern.found_in("http://example.com/fine")
    assert not any(pattern.found_in("http://example.com/" + "a" * 80 + "!") for _ in range(1000))
    assert "now matches nothing" in caplog.text


@pytest.mark.parametrize(
    "source",
    [
        "(",
        "a{999999999}",
        "((a{1000}){1000}){1000}",
        "(" * 300,
        "x" * 20000,
        "a{99999}" * 99,
        "/e" * 999,
        f"({'a.' * 20}){{20000}}",
        "(" * 18 + "a." + ")+" * 18,
        "(" * 12 + "[)]." + "){2}" * 12,
        "(?x)((a{99}) {99}) {99}",
    ],
)
def test_a_pattern_that_cannot_be_compiled_cheaply_is_refused(source):
    with pytest.raises(InputError, match="The term"):
        compile_pattern(source, "The term")


@pytest.mark.parametrize(
    "source", ["a{99999}", "a{0,999999}", r"(/\d{4}){3}" * 20, r"([\w-]++/)+?" * 50, r"\({9}[{9}]"]
)
def test_repeats_that_stay_small_are_taken(source):
    assert compile_pattern(source, "The term")
