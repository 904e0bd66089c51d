import math
from dataclasses import replace

import pytest

from article_crawl.frontier.policy.revisit.plans import DAY
from article_crawl.frontier.policy.revisit.policies import POLICY_NAMES
from article_crawl.frontier.simulation import SimulatedPage, Workload, load_workload, oracle, simulate
from article_crawl.frontier.simulation.scoring import Scorer


@pytest.fixture(scope="module")
def steady():
    whole = load_workload("steady")
    return replace(whole, pages=whole.pages[:300])


def test_the_score_of_a_case_worked_by_hand():
    pages = [
        SimulatedPage(0, [1 * DAY, 2 * DAY, 9 * DAY]),  # stale on days 1 to 3 and 9 to 10
        SimulatedPage(5 * DAY, [], listed_on=0),  # found on day 6
        SimulatedPage(8 * DAY, [], listed_on=0, unlisted_at=9 * DAY),
    ]
    scorer = Scorer(Workload(pages, 0, 10 * DAY, 1))
    assert [scorer.fetch(0, 3 * DAY), scorer.fetch(0, 6 * DAY), scorer.fetch(1, 6 * DAY)] == [True, False, False]
    result = scorer.result()
    assert result.freshness == pytest.approx(1 - (2 + 1 / 2 + 1 / 3 + 2 / 3) / 10)
    assert (result.changes, result.changes_caught, result.articles, result.articles_missed) == (3, 1, 2, 1)
    assert (result.fetches_per_day, result.minutes_to_find) == pytest.approx((0.3, 1440))


def test_uniform_visits_give_the_freshness_that_theory_predicts(steady):
    expected = sum(-math.expm1(-5 * page.true_rate) / (5 * page.true_rate) for page in steady.pages) / 300
    assert simulate(steady, "uniform", 60).freshness == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("policy", POLICY_NAMES)
def test_every_policy_is_scaled_to_the_budget(steady, policy):
    assert 0.9 * 60 <= simulate(steady, policy, 60).fetches_per_day <= 60.1


def test_adaptive_lies_between_uniform_and_knowing_the_rates(steady):
    uniform, adaptive = (simulate(steady, policy, 60).freshness for policy in ("uniform", "adaptive"))
    best = oracle(steady, 60)
    assert uniform + 0.01 < adaptive < best.freshness < adaptive + 0.025
    assert best.fetches_per_day == pytest.approx(60, rel=0.01)


def test_front_pages_are_learned_from_their_links():
    result = simulate(load_workload("news", last_day="5"), "adaptive", 1000)
    assert result.articles > 400
    assert result.articles_missed == 0
    assert result.minutes_to_find < 120


def test_a_collection_may_start_empty():
    result = simulate(Workload([SimulatedPage(5 * DAY, [6 * DAY])], 0, 10 * DAY, 1), "adaptive", 4)
    assert result.changes_caught == 1
    assert 0.8 < result.freshness < 1


def test_a_seed_fixes_the_workload():
    assert load_workload("steady", seed=2) == load_workload("steady", seed=2) != load_workload("steady", seed=3)
