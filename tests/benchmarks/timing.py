"""What the benchmarks share. Each bench_*.py beside this file has a `rows()` that yields its results."""

import time
from dataclasses import dataclass


@dataclass
class Row:
    """One measurement, in a unit where less is better."""

    what: str
    ours: float
    unit: str
    beside: str = ""
    theirs: float | None = None
    times_better: float | None = None  # the target against the peer
    at_most: float | None = None  # the target on its own

    @property
    def met(self):
        beats_peer = self.times_better is None or self.theirs / self.ours >= self.times_better
        return beats_peer and (self.at_most is None or self.ours <= self.at_most)


def best_seconds(contenders, rounds=7):
    """The best time of each {name: prepare}, where `prepare()` returns the work to time.

    Rounds are interleaved, so that a busy moment does not fall on one contender alone.
    """
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, prepare in contenders.items():
            work = prepare()
            started = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - started)
    return best
