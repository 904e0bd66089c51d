"""Policies that keep one interval for each page: the base class for your own, and three well-known ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from math import inf, sqrt
from zlib import crc32

from article_crawl.core.errors import InputError
from article_crawl.frontier.policy.revisit.adaptive import Adaptive
from article_crawl.frontier.policy.revisit.estimator import Estimator
from article_crawl.frontier.policy.revisit.plans import DAY, HOUR, MINUTE, UNDATED, History

LONGEST_WAIT = 3650 * DAY


@dataclass(frozen=True, slots=True)
class Visit:
    """What a policy is told about a page that was just fetched. Times are in seconds."""

    interval: float  # the policy's last answer for this page
    changed: bool
    new_articles: int
    age: float | None  # None if the page has no publication date
    _estimate: Callable[[], float] = field(repr=False)

    @property
    def change_rate(self) -> float:
        """Estimated changes a day."""
        return self._estimate()


class Policy:
    """Subclass this. The planner multiplies all intervals by one factor, so that together they fit the budget."""

    initial = DAY
    shortest = MINUTE
    longest = 365 * DAY

    def next_interval(self, visit: Visit) -> float:
        raise NotImplementedError


class Uniform(Policy):
    def next_interval(self, visit: Visit) -> float:
        return self.initial


class Nutch(Policy):
    """Apache Nutch's adaptive schedule, without sync_delta."""

    initial = 30 * DAY

    def next_interval(self, visit: Visit) -> float:
        return visit.interval * (0.8 if visit.changed else 1.4)


class Heritrix(Policy):
    """The adaptive revisiting of Heritrix 1."""

    shortest = HOUR
    longest = 28 * DAY

    def next_interval(self, visit: Visit) -> float:
        return visit.interval / 1.5 if visit.changed else visit.interval * 1.5


_BUILT_IN: dict[str, type[Policy]] = {"nutch": Nutch, "heritrix": Heritrix, "uniform": Uniform}
POLICY_NAMES = ("adaptive", *_BUILT_IN)


class ScaledPolicy:
    """Adapts a Policy to the interface that the planner uses, scaling its intervals by the price of a fetch."""

    def __init__(self, name: str, policy: Policy, estimator: Estimator) -> None:
        self._name = name
        self._owner = crc32(name.encode())
        self._policy = policy
        self._estimator = estimator

    def record(self, history: History, now: float, changed: bool, new_articles: int) -> None:
        age = None if history.kind == UNDATED else history.age(now) * DAY
        visit = Visit(
            self._interval(history), changed, new_articles, age, lambda: self._estimator.change_rate(history, now)
        )
        interval = self._policy.next_interval(visit)
        if not isinstance(interval, int | float) or not interval >= 0:
            raise InputError(f"The revisit policy {self._name} gave {interval!r}, which is no interval in seconds.")
        history.interval = min(max(interval, self._policy.shortest), self._policy.longest, LONGEST_WAIT)
        history.interval_owner = self._owner

    def wait(self, history: History, price: float) -> float:
        # The square root makes the price act as it does on the adaptive policy.
        return min(max(self._interval(history) * sqrt(price), MINUTE), LONGEST_WAIT)

    def value(self, history: History, now: float) -> float:
        """The page that would miss the most intervals goes first."""
        return (max(now - history.observed_at, 0.0) + DAY / 2) / self._interval(history)

    def _interval(self, history: History) -> float:
        return history.interval if history.interval_owner == self._owner else self._policy.initial


def load_policy(policy: str | Policy, estimator: Estimator) -> Adaptive | ScaledPolicy:
    if policy == "adaptive":
        return Adaptive(estimator)
    name = policy_name(policy)
    if isinstance(policy, str):
        policy = _BUILT_IN[name]() if name in _BUILT_IN else _imported(name)
    for setting in ("initial", "shortest", "longest"):
        seconds = getattr(policy, setting)
        if not isinstance(seconds, int | float) or not 1e-3 <= seconds < inf:
            raise InputError(f"The revisit policy {name} needs a positive number of seconds as its {setting}.")
    return ScaledPolicy(name, policy, estimator)


def policy_name(policy: str | Policy) -> str:
    return policy if isinstance(policy, str) else type(policy).__name__


def _imported(path: str) -> Policy:
    module, _, name = path.rpartition(".")
    if not module:
        raise InputError(f"There is no revisit policy {path!r}; use {', '.join(POLICY_NAMES)} or module.Class.")
    try:
        found = getattr(import_module(module), name)
        policy = found() if isinstance(found, type) and issubclass(found, Policy) else None
    except Exception as error:  # the user's module may raise anything
        raise InputError(f"The revisit policy {path} cannot be loaded: {error}") from error
    if policy is None or type(policy).next_interval is Policy.next_interval:
        raise InputError(f"The revisit policy {path} must subclass article_crawl.Policy and define next_interval.")
    return policy
