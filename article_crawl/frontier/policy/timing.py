"""What a line of the rules table, or a site's record of lastmod values, means for the next visit."""

from article_crawl.frontier.policy.revisit import Plan, Planner
from article_crawl.frontier.policy.revisit.plans import DAY as DAY
from article_crawl.frontier.policy.rules import Rule

CENTURY = 36525 * DAY
FALSE_LASTMODS_FORGIVEN = 4
REMEMBERED_LASTMODS = 60


def is_fixed(rule: Rule | None) -> bool:
    return rule is not None and (rule.is_never or rule.interval is not None)


def overrules_policy(rule: Rule | None) -> bool:
    return is_fixed(rule) or (rule is not None and rule.factor is not None)


def due_by_rule(rule: Rule, plan: Plan, planner: Planner) -> float | None:
    if rule.factor is not None:
        interval: float | None = DAY / (rule.factor * planner.change_rate(plan, plan.visited_at))
    else:
        interval = rule.interval
    return None if interval is None else plan.visited_at + min(interval, CENTURY)


def lastmod_is_false(true: float, false: float) -> bool:
    """Whether to distrust a site's lastmod. Honest sites renew it for trifles, so one real edit in five is enough."""
    return false > FALSE_LASTMODS_FORGIVEN * max(true, 1)


def lastmod_record(true: float, false: float, was_true: bool) -> tuple[float, float]:
    """The counts after one more visit. Old ones fade, so that a site can lose trust or win it back."""
    fading = 1 - 1 / REMEMBERED_LASTMODS
    return true * fading + was_true, false * fading + (not was_true)
