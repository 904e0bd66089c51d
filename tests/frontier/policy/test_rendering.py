from article_crawl.frontier.policy.rendering import Trials, is_worth_rendering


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
