"""RedisLimiter beside the other Python limiters, on one well-filled server over loopback TCP."""

from uuid import uuid4

import redis

from ratelimit_lab import GCRA, FixedWindow, LeakyBucket, RedisLimiter, SlidingCounter, SlidingLog, TokenBucket
from tests.benchmarks.peers import peers
from tests.benchmarks.timing import Row, best_seconds
from tests.stores.servers import TcpRedis

LIMIT, PERIOD = 100, 60
CALLS, OTHER_KEYS = 500, 200_000
CASES = {  # the calls made beforehand, which also connect and load the script, and the calls timed
    "admitted": (["warm-up"], [f"user-{number % 50}" for number in range(CALLS)]),
    "refused": (["user"] * LIMIT, ["user"] * CALLS),
    "new keys": (["warm-up"], [f"user-{number}" for number in range(CALLS)]),
}
RULES = {
    "fixed_window": FixedWindow(LIMIT, PERIOD),
    "sliding_log": SlidingLog(LIMIT, PERIOD),
    "sliding_counter": SlidingCounter(LIMIT, PERIOD),
    "token_bucket": TokenBucket(LIMIT, LIMIT, per=PERIOD),
    "leaky_bucket": LeakyBucket(LIMIT, LIMIT, per=PERIOD),
    "gcra": GCRA(LIMIT, LIMIT, per=PERIOD),
}


def one_by_one(decide, before, keys):
    for key in before:
        decide(key)
    return lambda: [decide(key) for key in keys]


def in_a_batch(limiter, before, keys):
    limiter.decide_many(before)
    return lambda: limiter.decide_many(keys)


def microseconds_each(algorithm, url, calls):
    def ours():
        return RedisLimiter(RULES[algorithm], redis.Redis.from_url(url), prefix=uuid4().hex[:8])

    contenders = {"single": lambda: one_by_one(ours().decide, *calls), "batch": lambda: in_a_batch(ours(), *calls)}
    for name in peers(algorithm, url, LIMIT, PERIOD):
        contenders[name] = lambda name=name: one_by_one(peers(algorithm, url, LIMIT, PERIOD)[name], *calls)
    return {name: seconds / CALLS * 1e6 for name, seconds in best_seconds(contenders).items()}


def rows():
    with TcpRedis() as server:
        server.client.eval("for i = 1, ARGV[1] do redis.call('SET', 'other:' .. i, 1, 'EX', 3600) end", 0, OTHER_KEYS)
        for case, calls in CASES.items():
            for algorithm in RULES:
                times = microseconds_each(algorithm, server.url, calls)
                single, batch = times.pop("single"), times.pop("batch")
                peer, what = min(times, key=times.get), f"Redis {algorithm}, {case}"
                yield Row(f"{what}, one call", single, "µs", peer, times[peer], times_better=1)
                yield Row(f"{what}, each of a batch of {CALLS}", batch, "µs", peer, times[peer], times_better=5)
