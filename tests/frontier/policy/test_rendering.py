from article_crawl.frontier.policy.rendering import (
    CHECK_SECONDS,
    Account,
    Addition,
    Choice,
    Kind,
    Trials,
    choose,
    is_worth_rendering,
)


def rendered_among(shells, kind, site):
    tried = []
    for number in range(1, shells + 1):
        if is_worth_rendering(kind, site):
            tried.append(number)
        kind = kind.after(has_gained=False)
    return tried


def test_a_fruitless_kind_is_tried_ever_more_rarely():
    assert rendered_among(100, Trials(), Trials()) == [1, 2, 3, 4, 9, 17, 33, 65]


def test_a_kind_that_has_gained_earns_patience():
    assert rendered_among(20, Trials(gains=10), Trials()) == list(range(1, 21))


def test_a_site_of_fruitless_kinds_closes_to_new_kinds_only():
    site = Trials(misses=20)
    assert not is_worth_rendering(Trials(), site)
    assert is_worth_rendering(Trials(gains=1), site)


def tried_among(kinds, accounts=None, now=1e9):
    """The numbers of the articles that get a trial, when none gains."""
    accounts, tried = {} if accounts is None else accounts, []
    for number, kind in enumerate(kinds, 1):
        before = [accounts.get(name, Account()) for name in kind.accounts]
        is_tried = choose(kind, *before, now) is Choice.TRY
        tried += [number] * is_tried
        for name, each in zip(kind.accounts, before, strict=True):
            accounts[name] = each.after(None, now) if is_tried else each._replace(pages=each.pages + 1)
    return tried


def test_a_template_that_is_whole_is_tried_twice_and_checked_ever_more_rarely():
    assert tried_among([Kind(10, 11)] * 10_000) == [1, 2, 17, 137, 1097, 8777]


def test_many_templates_share_a_handful_of_trials():
    assert len(tried_among([Kind(10 + n, 5000 + n) for n in range(1000)])) == 7
    assert len(tried_among([Kind(10 + n % 40, 5000 + n % 40) for n in range(400)])) == 7
    assert len(tried_among([Kind(10 + n % 40, 5000) for n in range(120)])) == 3


def test_trials_are_left_for_likely_pages_and_for_next_week():
    accounts = {}
    tried_among([Kind(10 + n, 500 + n) for n in range(50)], accounts)
    assert tried_among([Kind(100, 101), Kind(102, 103, has_gap=True), Kind(10, 500, is_cut=True)], accounts) == [2, 3]
    assert tried_among([Kind(10, 500)] * 2, accounts, now=1e9 + CHECK_SECONDS + 1) == [1]


def test_a_verdict_for_the_browser_lasts_until_it_stops_gaining():
    account = Account().after(Addition(1, 2), 0)
    assert (account.is_repeated(Addition(1, 2)), account.is_repeated(Addition(3, 2))) == (False, True)
    for _ in range(8):
        assert account.needs_browser
        account = account.after(None, 0)
    assert not account.needs_browser
