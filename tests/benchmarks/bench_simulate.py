"""simulate, beside the same model in SimPy."""

from functools import partial

import numpy as np
import simpy

from ratelimit_lab import TokenBucket, simulate, traffic
from tests.benchmarks.timing import Row, best_seconds


def in_simpy(rule, arrivals):
    """One process feeds the arrivals to the same rule, on SimPy's clock, and makes the same table."""
    environment, states, waits = simpy.Environment(), {}, []

    def source():
        for now, key in zip((arrivals.time * 1e6).round().astype(int).tolist(), arrivals.key.tolist()):
            yield environment.timeout(now - environment.now)
            state = states.get(key) or rule.fresh(now)
            waits.append(rule.wait(state, now, 1))
            if not waits[-1]:
                states[key] = rule.take(state, now, 1)

    environment.run(environment.process(source()))
    seconds = np.array(waits) / 1e6
    return arrivals.assign(cost=1, allowed=seconds == 0, delay=0.0, retry_after=seconds)


def rows():
    for count in (1000, 30_000, 1_000_000):
        for keys in (1, count // 10):
            arrivals = traffic.poisson(count / 100, 100, seed=5)
            arrivals["key"] = np.random.default_rng(5).integers(keys, size=len(arrivals)).astype(str)
            rule = TokenBucket(count / keys / 200, 3)
            assert simulate(rule, arrivals).allowed.equals(in_simpy(rule, arrivals).allowed)
            work = {run: partial(partial, run, rule, arrivals) for run in (simulate, in_simpy)}
            ours, theirs = (seconds * 1000 for seconds in best_seconds(work, 2 if count > 100_000 else 15).values())
            yield Row(f"{count:,} arrivals, keys: {keys:,}", ours, "ms", "SimPy", theirs, 2)
