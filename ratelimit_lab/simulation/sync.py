"""A sliding counter that decides on one node, and now and then swaps counts with a store."""

import math
import uuid
from collections import Counter
from numbers import Real
from typing import Protocol

from ratelimit_lab.algorithms import SlidingCounter
from ratelimit_lab.algorithms.units import LONG_AGO, SECOND, whole


def check_counter(rule: object) -> None:
    if not isinstance(rule, SlidingCounter):
        raise TypeError(f"rule must be a SlidingCounter such as SlidingCounter(100, 10), not {rule!r}")


class Totals(Protocol):
    """Where the nodes' counts for one client meet. A window is named by the microsecond at which it ends."""

    def exchange(self, node: str, counts: dict[int, int]) -> list[int]:
        """Take in a node's running count for each window, and return everyone's total for each."""


class MemoryTotals:
    """The store of the simulation. RedisTotals is its twin on a real server."""

    def __init__(self) -> None:
        self.totals: Counter[int] = Counter()
        self._heard: Counter[tuple[int, str]] = Counter()

    def exchange(self, node: str, counts: dict[int, int]) -> list[int]:
        for window, count in counts.items():
            if (increment := count - self._heard[window, node]) > 0:
                self._heard[window, node] = count
                self.totals[window] += increment
        return [self.totals[window] for window in counts]


class SyncedNode:
    """One node's view of one client. `now` is in seconds, on a clock that all the nodes share."""

    def __init__(self, rule: SlidingCounter, store: Totals) -> None:
        check_counter(rule)
        self.rule, self.store = rule, store
        self.name = uuid.uuid4().hex  # a restarted node counts from zero, so it must not reuse a name
        self._latest = LONG_AGO
        self.own = self.others = rule.fresh(self._latest)

    def allow(self, now: float, cost: int = 1) -> bool:
        """Decide from memory, with no round trip."""
        at, cost = self._microseconds(now), whole("cost", cost)
        if cost > self.rule.limit or self.rule.wait(self.view(at), at, cost):
            return False
        self.own = self.rule.take(self.own, at, cost)
        return True

    def view(self, at: int) -> tuple[int, int, int]:
        """What this node admitted itself, plus what it last heard about the others."""
        end, own_previous, own_current = self.rule.counts(self.own, at)
        _, previous, current = self.rule.counts(self.others, at)
        return end, own_previous + previous, own_current + current

    def sync(self, now: float) -> None:
        """One round trip. If it raises, nothing is lost: the next one carries the same counts."""
        end, previous, current = self.rule.counts(self.own, self._microseconds(now))
        # The previous window goes too, or its last few requests would never be sent.
        counts = {end - self.rule.span: previous, end: current}
        all_previous, all_current = self.store.exchange(self.name, counts)
        self.others = end, all_previous - previous, all_current - current

    def _microseconds(self, now: float) -> int:
        if not isinstance(now, (float, Real)) or not math.isfinite(now):
            raise ValueError(f"now must be a finite number of seconds, not {now!r}")
        self._latest = max(self._latest, round(now * SECOND))
        return self._latest
