"""The planner, driven as the crawler drives it."""

import json
import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit import Planner, default_budget
from article_crawl.frontier.policy.revisit.planner import _last_positive
from article_crawl.frontier.policy.revisit.plans import DAY, HOUR
from article_crawl.frontier.policy.revisit.policies import POLICY_NAMES
from article_crawl.frontier.simulation.replay import MemorySchedule

START = 1.7e9
LONG_AGO = START - 1000 * DAY


class Collection:
    """Each run is a new planner that has only the last one's snapshot, as under cron."""

    def __init__(self, pages, budget, policy="adaptive", entrances=()):
        self.policy, self.budget, self.schedule = policy, budget, MemorySchedule()
        self.planner = Planner(policy, budget, 0, None, START)
        for page in range(pages):
            self.schedule.save(self.planner.start(page, START, LONG_AGO, page in entrances))
        self.replan(START)

    def restart(self, now):
        memory = json.loads(json.dumps(self.planner.snapshot()))
        self.planner = Planner(self.policy, self.budget, len(self.schedule.plans), memory, now)

    def replan(self, now):
        self.restart(now)
        for plan in list(self.schedule.plans.values()):
            self.schedule.save(self.planner.replan(plan, now))

    def run(self, now, changing=(), listing=()):
        self.restart(now)
        fetched = []
        while True:
            for plan in self.planner.take(self.schedule, now, 50):
                fetched.append(plan.page)
                articles = 20 * (plan.page in listing)
                self.schedule.save(self.planner.visited(plan, now, plan.page in changing or articles > 0, articles))
            turn = self.planner.next_turn(self.schedule, now)
            if turn is None or turn > now:
                return fetched

    def planned_per_day(self):
        return sum(plan.due < START + DAY for plan in self.schedule.plans.values())


@pytest.mark.parametrize("policy", POLICY_NAMES)
def test_the_first_due_times_fit_the_budget(policy):
    assert Collection(3000, 300, policy).planned_per_day() == pytest.approx(300, rel=0.1)


@pytest.mark.parametrize("policy", ["adaptive", "uniform"])
@pytest.mark.parametrize("runs_a_day", [1, 6])
def test_cron_runs_get_their_budget(policy, runs_a_day):
    collection = Collection(600, 100, policy)
    changing = range(0, 600, 7)
    runs = [collection.run(START + run * DAY / runs_a_day, changing) for run in range(1, 60 * runs_a_day + 1)]
    assert max(map(len, runs)) <= 100
    assert sum(map(len, runs[: 30 * runs_a_day])) > 0.85 * 3000  # the price lags while the rates are learned
    assert sum(map(len, runs[30 * runs_a_day :])) == pytest.approx(3000, rel=0.05)


def test_after_downtime_one_days_budget_goes_to_the_most_valuable_pages():
    collection = Collection(2000, 100, entrances=[1500])
    collection.schedule.save(replace(collection.schedule.plans[700], importance=50))
    collection.run(START + 2 * HOUR, listing=[1500])
    fetched = collection.run(START + 60 * DAY, listing=[1500])
    assert len(fetched) == len(set(fetched)) == 100
    assert set(fetched[:2]) == {700, 1500}
    assert collection.run(START + 60 * DAY) == []


def test_a_front_page_does_not_queue_behind_a_backlog():
    collection = Collection(2000, 100, entrances=[1500])
    runs = [collection.run(START + 60 * DAY + run * DAY / 2, listing=[1500]) for run in range(6)]
    assert all(1500 in fetched for fetched in runs)


@pytest.mark.parametrize("policy", POLICY_NAMES)
@pytest.mark.parametrize("pages", [1, 10, 3000])
def test_a_seed_is_fetched_again_within_two_hours(policy, pages):
    assert 0 in Collection(pages, default_budget(pages), policy, entrances=[0]).run(START + 2 * HOUR)


def test_a_front_page_that_is_quiet_at_the_first_look_is_not_given_up():
    planner = Collection(1000, 100).planner
    plan = planner.start(5000, START, None)
    for _ in range(4):
        plan = planner.visited(plan, plan.due, changed=True)
    assert plan.due < START + DAY


@pytest.mark.parametrize("policy", POLICY_NAMES)
def test_a_new_budget_or_policy_takes_effect_on_replanning(policy):
    collection = Collection(3000, 100, "heritrix")
    collection.run(START)
    collection.policy, collection.budget = policy, 600
    collection.replan(START)
    assert collection.planned_per_day() == pytest.approx(600, rel=0.1)


def test_other_fetches_are_charged_to_the_budget():
    collection = Collection(500, 100)
    collection.planner.spend(70, START + 30 * DAY)
    assert len(collection.run(START + 30 * DAY)) == 30


def test_waiting_pages_say_when_the_budget_allows_the_next():
    collection = Collection(500, 24)
    now = START + 100 * DAY
    collection.run(now)
    turn = collection.planner.next_turn(collection.schedule, now)
    assert turn == pytest.approx(now + HOUR, abs=1)
    assert len(collection.run(turn)) == 1


def test_errors_teach_nothing_and_back_off():
    planner = Collection(100, 50).planner
    plan = planner.start(500, START, LONG_AGO)
    rate, now, waits = planner.change_rate(plan, START), START + 100 * DAY, []
    for _ in range(4):
        plan = planner.visited(plan, now, changed=None)
        waits.append(plan.due - now)
        now = plan.due
    assert waits == pytest.approx([HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR])
    assert planner.change_rate(plan, now) == rate


@pytest.mark.parametrize("policy", POLICY_NAMES)
def test_the_change_rate_allows_for_changes_between_visits(policy):
    planner = Planner(policy, 100, 0, None, START)
    plan = planner.start(1, START, LONG_AGO)
    for day in range(1, 101):
        plan = planner.visited(plan, START + day * DAY, changed=day % 5 > 0)
    assert planner.change_rate(plan, plan.visited_at) == pytest.approx(-math.log(1 / 5), rel=0.15)


def test_a_long_quiet_page_is_soon_believed_to_have_woken():
    planner = Planner("adaptive", 100, 0, None, START)
    plan = planner.start(1, START, LONG_AGO)
    for week in range(1, 107):
        plan = planner.visited(plan, START + week * 7 * DAY, changed=week > 102)
    assert planner.change_rate(plan, plan.visited_at) > 0.1


def test_a_young_article_is_revisited_sooner_than_an_old_one():
    planner = Collection(1000, 100).planner
    young, old = (planner.visited(planner.start(2000, START, at), START + HOUR, False) for at in (START, LONG_AGO))
    assert young.due < old.due


@pytest.mark.parametrize("budget", [0, -1, math.nan, math.inf])
def test_an_impossible_budget_is_refused(budget):
    with pytest.raises(InputError, match="positive number of fetches a day"):
        Planner("adaptive", budget, 0, None, START)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    policy=st.sampled_from(POLICY_NAMES),
    budget=st.sampled_from([0.01, 1, 1e3, 1e9]),
    published=st.none() | st.floats(-1e11, 1e11) | st.just(START),
    is_entrance=st.booleans(),
    visits=st.lists(
        st.tuples(
            st.sampled_from([-HOUR, 0, 0.001, 5, HOUR, 3000 * DAY]), st.none() | st.booleans(), st.integers(0, 50_000)
        ),
        max_size=30,
    ),
)
def test_any_visits_give_a_future_due_time_and_a_state_of_one_size(policy, budget, published, is_entrance, visits):
    planner, now = Planner(policy, budget, 0, None, START), START
    plan = first = planner.start(7, now, published, is_entrance)
    for gap, changed, articles in visits:
        now += gap
        plan = planner.visited(plan, now, changed, articles)
        assert now < plan.due < math.inf
        assert 0 < planner.change_rate(plan, now) < math.inf
        assert len(plan.state) == len(first.state)
    json.dumps(planner.snapshot(), allow_nan=False)


@pytest.mark.parametrize("shape", [lambda x: -x / 80, lambda x: -(x**3), lambda x: -math.copysign(1, x)])
@pytest.mark.parametrize("start", [-1024, 0, 300])
def test_the_search_for_a_price_finds_the_same_step_from_any_start(shape, start):
    for root in (-2000.5, -700.5, 0.5, 299.5, 2000.5):
        found = _last_positive(lambda step, root=root: shape(step - root), start, -1024, 1024)
        assert found == min(max(math.floor(root), -1024), 1023)
