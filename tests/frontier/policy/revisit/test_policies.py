import math

import pytest

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit import Planner, Policy, Visit
from article_crawl.frontier.policy.revisit.adaptive import LONGEST_DAYS, SHORTEST_DAYS, days_until_worth
from article_crawl.frontier.policy.revisit.plans import DAY
from article_crawl.frontier.policy.revisit.policies import Heritrix, Nutch, Uniform


@pytest.mark.parametrize(
    ("policy", "after_change", "after_none"), [(Nutch, 720, 1260), (Heritrix, 600, 1350), (Uniform, DAY, DAY)]
)
def test_the_published_rules(policy, after_change, after_none):
    intervals = [policy().next_interval(Visit(900, changed, 0, None, lambda: 1)) for changed in (True, False)]
    assert intervals == pytest.approx([after_change, after_none])


def test_a_users_class_is_told_of_each_visit_and_obeyed(tmp_path, monkeypatch):
    (tmp_path / "own_policy.py").write_text(
        "from article_crawl import Policy\n"
        "seen = []\n"
        "class Eager(Policy):\n"
        "    def next_interval(self, visit):\n"
        "        seen.append((visit.interval, visit.changed, visit.new_articles, visit.age, visit.change_rate > 0))\n"
        "        return 3600 if visit.changed else 360000\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    planner = Planner("own_policy.Eager", 10, 0, None, 0)
    busy, quiet = (planner.start(page, 0, -99 * DAY) for page in (1, 2))
    busy, quiet = planner.visited(busy, DAY, True, 3), planner.visited(quiet, DAY, False)
    assert (quiet.due - DAY) / (busy.due - DAY) == pytest.approx(100, rel=0.25)
    assert __import__("own_policy").seen == [(DAY, True, 3, 100 * DAY, True), (DAY, False, 0, 100 * DAY, True)]


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("adaptiv", "There is no revisit policy 'adaptiv'"),
        ("nowhere.Mine", "No module named 'nowhere'"),
        ("json.Mine", "has no attribute 'Mine'"),
        ("json.JSONDecoder", "must subclass"),
        ("article_crawl.Policy", "define next_interval"),
    ],
)
def test_a_wrong_name_is_explained(name, sentence):
    with pytest.raises(InputError, match=sentence):
        Planner(name, 10, 0, None, 0)


@pytest.mark.parametrize("answer", [None, "1d", -1, math.nan])
def test_an_answer_that_is_no_interval_is_refused(answer):
    class Careless(Policy):
        def next_interval(self, visit):
            return answer

    planner = Planner(Careless(), 10, 0, None, 0)
    with pytest.raises(InputError, match="Careless gave"):
        planner.visited(planner.start(1, 0, None), DAY, True)


@pytest.mark.parametrize(
    ("gain", "days"),
    [
        (lambda days: days**2 / 100, 10),
        (lambda days: (100 * days) ** 0.5, 0.01),
        (lambda days: 0.5 if days < 7 else 2, 7),
        (lambda days: 0, LONGEST_DAYS),
        (lambda days: 5, SHORTEST_DAYS),
    ],
)
def test_the_wait_ends_where_the_gain_reaches_the_price(gain, days):
    assert days_until_worth(gain, 1) == pytest.approx(days, rel=0.1)
