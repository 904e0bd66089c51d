import pytest

from article_crawl.core.errors import InputError
from article_crawl.core.urls import normalize
from article_crawl.frontier.policy.rules import Rule, RuleTable, parse_rule


@pytest.mark.parametrize(
    ("action", "meaning"),
    [
        ("600.0", {"interval": 600}),
        ("0.001", {"interval": 0.001}),
        ("6.00E+02", {"interval": 600}),
        ("3,600.00", {"interval": 3600}),
        ("3.600,00", {"interval": 3600}),
        ("10m", {"interval": 600}),
        ("1,5 H", {"interval": 5400}),
        ("2d", {"interval": 172_800}),
        ("x0.8", {"factor": 0.8}),
        ("×0,125", {"factor": 0.125}),
        ("Never", {"is_never": True}),
        ("auto", {}),
    ],
)
def test_actions(action, meaning):
    assert parse_rule(1, ".*", action) == Rule(1, ".*", action, **meaning)


@pytest.mark.parametrize(
    "action", ["0", "0m", "-5", "nan", "inf", "1e999", "x0", "x-1", "xnan", "xinf", "x1e-300", "3,600", "1.2.3", "5y"]
)
def test_bad_actions(action):
    with pytest.raises(InputError, match=action):
        parse_rule(1, ".*", action)


@pytest.mark.parametrize(
    "pattern",
    [
        r"https://bücher\.test/новости/",
        r"https://xn--bcher-kva\.test/[а-я]+/",
        r"https://bücher\.test/%D0%BD",
        "https://bu\u0308cher.test/",
        r".*/a b$",
        r".*/%D0%BD",
    ],
)
def test_a_pattern_may_spell_a_url_as_a_browser_shows_it(pattern):
    table = RuleTable([parse_rule(1, pattern, "5")])
    assert table.match(normalize("https://bücher.test/новости/a b"))
    assert not table.match(normalize("https://bächer.test/спорт/"))


@pytest.mark.parametrize("pattern", [r".*/(a|aa)+$", "(?R)"])
def test_a_pattern_without_end_does_not_keep_later_rules_from_matching(pattern):
    table = RuleTable([parse_rule(1, pattern, "5"), parse_rule(2, ".*", "6")])
    assert {table.match("http://a.test/" + "a" * 80 + "!").line for _ in range(500)} == {2}


def test_the_signature_follows_the_order_and_meaning_of_the_rules():
    def signature(*rows):
        return RuleTable(parse_rule(1, *row.split()) for row in rows).signature

    tables = [(), ("a 5",), ("a x5",), ("a never",), ("a auto",), ("b 5",), ("a 5", "b 5"), ("b 5", "a 5")]
    assert len({signature(*rows) for rows in tables}) == len(tables)
