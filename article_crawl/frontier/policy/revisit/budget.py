"""Keeps to the budget: a token bucket caps the fetches, and a price steers how many pages ask for one."""

from dataclasses import dataclass

from article_crawl.frontier.policy.revisit.plans import DAY

LOG_PRICE_LIMIT = 25.0
LARGEST_PRICE_STEP = 0.5
NOISE_FETCHES = 300  # damps the price steps of a small budget, whose demand is mostly noise
LEVEL_PULL = 0.3  # how strongly the bucket's level moves the demand that is aimed at
ROUNDING = 1e-6


def default_budget(pages: int) -> float:
    """Fetches a day: hourly visits for a handful of pages, one page in twenty for a large collection."""
    return float(min(24 * max(pages, 1), 500 + pages // 20, 50_000))


@dataclass(slots=True)
class BudgetAccount:
    refilled_at: float
    tokens: float
    log_price: float = 0.0
    waiting: int = 0  # ready pages
    demand: float = 0.0  # fetches asked for since the price last moved
    steered_at: float | None = None

    def refill(self, budget: float, now: float) -> None:
        capacity = max(budget, 1.0)
        earned = budget * max(now - self.refilled_at, 0.0) / DAY
        self.tokens = min(self.tokens + earned, capacity)
        self.refilled_at = _later(self.refilled_at, now)

    def pay(self, fetches: int, budget: float) -> None:
        self.tokens = max(self.tokens - fetches, -budget)

    def affordable(self) -> int:
        return max(int(self.tokens + ROUNDING), 0)

    def seconds_to_next_fetch(self, budget: float) -> float:
        return 0.0 if self.affordable() else (1 - self.tokens) / budget * DAY + 1e-3

    def steer(self, budget: float, pages: int, now: float) -> None:
        """Moves the price by the excess of demand. Call it once every due page has been looked at."""
        if self.steered_at is not None:
            capacity = max(budget, 1.0)
            earned = min(budget * max(now - self.steered_at, 0.0) / DAY, capacity)
            # Aiming at a half-full bucket leaves a running crawl room for bursts. A daily run finds the bucket
            # full, so it gets a short queue and can spend all of it.
            level = max((self.tokens - self.waiting + min(self.demand, self.waiting)) / capacity - 0.5, -1.0)
            # A page asks once between two calls, so no lower price could raise demand above the number of pages.
            wanted = min(earned * (1 + LEVEL_PULL * level), pages)
            step = (self.demand - wanted) / (budget + NOISE_FETCHES)
            self.move_price(min(max(step, -LARGEST_PRICE_STEP), LARGEST_PRICE_STEP))
        self.demand = 0.0
        self.steered_at = _later(self.steered_at or now, now)

    def move_back(self, seconds: float, now: float) -> None:
        """For a clock that was set back."""
        if self.refilled_at > now:
            self.refilled_at = min(self.refilled_at - seconds, now)
        if self.steered_at is not None and self.steered_at > now:
            self.steered_at = min(self.steered_at - seconds, now)

    def move_price(self, step: float) -> None:
        self.log_price = min(max(self.log_price + step, -LOG_PRICE_LIMIT), LOG_PRICE_LIMIT)


def _later(noted: float, now: float) -> float:
    """The later time, so that no stretch earns tokens twice. A clock that was set back by a day or more wins."""
    return noted if now < noted < now + DAY else now
