"""Keeps the places of pages in sitemaps, lists and runs of ids, and bisects those that prove to be in date order."""

from collections.abc import Sequence
from typing import NamedTuple

from article_crawl.core.window import Window
from article_crawl.frontier.policy import priority
from article_crawl.frontier.policy.window.clues import Side, Span, day_of
from article_crawl.frontier.policy.window.order import JITTER, order_of
from article_crawl.store import Store
from article_crawl.store.sequences import END, Part, Place, Point, Run

PAGE_SIZE = 1000  # positions that a page of a list takes: its own, and then those of its items
WITNESSES = 2  # points that must lie between a page and the window, so that one stray cannot decide
STRETCHES = 8  # a sequence is sampled this finely, as it may be several orders one after the other
PINNED = 5  # the items at the top of a list may be of any date
HOPELESS = 20  # points that have shown no order
SETTLED = 64  # points; from here on, only one that is out of order makes the order be judged again
REVIEWED = 500  # points on each side
FARTHEST_PAGE = 50_000  # a list may make up pages without end


class Opinion(NamedTuple):
    """Of one sequence about one page. With neither field, it cannot tell."""

    side: Side | None = None
    probe: int | None = None  # the item whose date would tell most, or the index of such a page of the list


class OrderLedger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sequences = store.sequences

    def review(self, sequence: int, position: int = 0, day: int | None = None) -> bool:
        """After new points near this position. True if pages were skipped on an order that is now worth less."""
        run = self._sequences.get(sequence)
        if day and run.points >= SETTLED and (not run.direction or self._fits(run, Point(position, day))):
            return False
        points = self._sequences.points(sequence, position, -1, REVIEWED)[::-1]
        points += self._sequences.points(sequence, position - 1, 1, REVIEWED)
        order = order_of([point.day for point in points])
        slack, strays = max(order.slack, run.slack), max(order.strays, run.strays)
        has_first_stray = bool(strays and not run.strays and not run.is_list)
        is_worse = bool(run.has_skips) and (order.direction != run.direction or slack > run.slack or has_first_stray)
        values = {"points": len(points), "direction": order.direction, "slack": slack, "strays": strays}
        self._sequences.update(sequence, **values, has_skips=run.has_skips and not is_worse)
        return is_worse

    def of_item(self, run: Run, place: Place, window: Span) -> Opinion:
        first, last = self._sequences.ends(run.id)
        if not run.direction and (run.is_list or run.points >= HOPELESS):
            return Opinion()
        if run.is_list and place.position <= first + PINNED:
            return Opinion(Side.WITHIN)
        before, after = self._around(run, place.position)
        if not (before and after):
            edge, point = (first, after) if not before else (last, before)
            return self._probe(run, edge, point[0].position if point else last + 1)
        low, high = before[0].position, after[0].position
        side = _side(before[:1], run, window) if run.direction else None
        is_sampled = run.is_list or (high - low) * STRETCHES <= last - first + STRETCHES
        if side is None or side is not _side(after[:1], run, window) or not (is_sampled or side is Side.WITHIN):
            middle = (low + high) // 2
            return Opinion(probe=self._probe(run, middle, high).probe or self._probe(run, middle, low).probe)
        towards, far = (after, low) if side * run.direction < 0 else (before, high)
        if side is Side.WITHIN or _side(towards, run, window) is side:
            return Opinion(side)
        return self._probe(run, towards[0].position, far)

    def is_among_window(self, run: Run, place: Place, clue: Span, window: Span) -> bool:
        """Whether its neighbours put it in the window, against its clue. The nearest may be misdated like itself."""
        before, after = self._around(run, place.position) if run.direction else ([], [])
        if before and after and _side([before[0], after[0]], run, window) is Side.WITHIN:
            return True
        gaps = (Span(*(one.day, other.day)[:: run.direction]) for one in before for other in after)
        return any(
            gap.first <= gap.last and gap.side_of(window) is Side.WITHIN and clue.side_of(gap, run.slack)
            for gap in gaps
        )

    def of_list_page(self, run: Run, position: int, window: Span) -> Opinion:
        before, after = self._around(run, position)
        if not run.direction or len(before) < WITNESSES:
            return Opinion()
        if len(after) == WITNESSES and all(
            (one.day - other.day) * run.direction > JITTER for one in before for other in after
        ):
            return Opinion()  # the dates begin anew in between, as when one section follows another
        ahead, side = Side(-run.direction), _side(before, run, window)  # the list begins on the first of them
        reached = before[0].position // PAGE_SIZE
        target = reached + 1
        # The first page may be an editor's choice, and says nothing of the order of the others.
        if reached > self._sequences.ends(run.id)[0] // PAGE_SIZE:
            if side is Side(run.direction):
                return Opinion(side)
            if len(after) == WITNESSES and side is ahead is _side(after, run, window):
                return Opinion(ahead)
            if side is ahead:
                tried = self._sequences.next_tried_page(run.id, position)
                jump = self._gallop(run, before[0], window) if tried is None else (reached + tried // PAGE_SIZE) // 2
                target = max(target, jump)
        return Opinion(probe=target) if run.step and target != position // PAGE_SIZE else Opinion()

    def tail_probe(self, run: Run) -> int | None:
        """The next page to try on the way to a numbered list's end. None once that is found."""
        reached = self._sequences.points(run.id, END, -1, 1)[0].position // PAGE_SIZE
        following = (reached + 1) * PAGE_SIZE
        if reached > FARTHEST_PAGE or not self._sequences.pages_between(run.id, following - 1, following + 1):
            return None
        tried = self._sequences.next_tried_page(run.id, reached * PAGE_SIZE)
        target = 2 * reached if tried is None else (reached + tried // PAGE_SIZE) // 2
        return target if target > reached else None

    def has_passed(self, sequence: int, window: Span) -> bool:
        """Whether a list has come to the far side of the window."""
        run = self._sequences.get(sequence)
        side = self.of_list_page(run, END, window).side
        return bool(run.direction) and side is Side(run.direction)

    def has_spine(self, site: int, window: Window) -> bool:
        """Whether the list of a seed runs from new to old through the window, and so shows backdated posts too."""
        span = Span.of(window)
        for run in self._sequences.in_front(site):
            if run.direction < 0 and (points := self._sequences.points(run.id, END, -1, WITNESSES)):
                earliest = self._store.clues.earliest(site)
                is_at_end = earliest is not None and points[0].day <= min(day_of(earliest), span.last)
                if is_at_end or _side(points, run, span) is Side.OLDER:
                    return True
        return False

    def _gallop(self, run: Run, reached: Point, window: Span) -> int:
        """The page on which the window would begin at the pace so far, but at most four times as far in."""
        start = self._sequences.points(run.id, self._sequences.ends(run.id)[0] + PAGE_SIZE, -1, 1) or [reached]
        index, pages = reached.position // PAGE_SIZE, (reached.position - start[0].position) / PAGE_SIZE
        left = abs((window.last if run.direction < 0 else window.first) - reached.day)
        return index + min(int(left * pages / max(abs(reached.day - start[0].day), 1)), 3 * index)

    def _around(self, run: Run, position: int) -> tuple[list[Point], list[Point]]:
        before, after = (self._sequences.points(run.id, position, way, WITNESSES) for way in (-1, 1))
        return before, after

    def _fits(self, run: Run, point: Point) -> bool:
        before, after = self._around(run, point.position)
        days = [each.day * run.direction for each in (*before[:1], point, *after[:1])]
        return days == sorted(days)

    def _probe(self, run: Run, start: int, end: int) -> Opinion:
        return Opinion(probe=self._sequences.waiting_item(run.id, start, end, priority.START))

    def place_items(self, sequence: int, index: int, pages: Sequence[int]) -> bool:
        """Of one page of a list. False if it is as it was, or only repeats others, as one past the end may."""
        start, pages = index * PAGE_SIZE, pages[: PAGE_SIZE - 1]
        if known := self._sequences.pages_between(sequence, start, start + PAGE_SIZE):
            if known == pages:
                return False
            self._sequences.clear_items(sequence)  # new articles have pushed all others on
        are_repeats = [any(each.sequence == sequence for each in self._sequences.of_page(page)) for page in pages]
        parts = [Part.REPEAT if is_repeat else Part.ITEM for is_repeat in are_repeats]
        if Part.ITEM in parts:
            self._sequences.add([(sequence, start + 1 + at, page, parts[at]) for at, page in enumerate(pages)])
        return Part.ITEM in parts


def _side(points: Sequence[Point], run: Run, window: Span) -> Side | None:
    """None unless they are all on one."""
    sides = {Span(point.day, point.day).side_of(window, run.slack) for point in points}
    return sides.pop() if len(sides) == 1 else None
