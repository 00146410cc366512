"""simulate, beside the same model in SimPy."""

from functools import partial

import numpy as np
import pandas as pd
import simpy

from ratelimit_lab import Limiter, TokenBucket, simulate, traffic
from tests.benchmarks.timing import Row, best_seconds


def in_simpy(rule, arrivals):
    """One process feeds the arrivals to the same rule, on SimPy's clock, and makes the same table."""
    environment, decisions = simpy.Environment(), []
    limiter = Limiter(rule, lambda: environment.now)

    def source():
        for time, key in zip(arrivals.time.tolist(), arrivals.key.tolist()):
            yield environment.timeout(max(0, time - environment.now))
            decisions.append(limiter.decide(key))

    environment.run(environment.process(source()))
    return arrivals.join(pd.DataFrame(decisions))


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
