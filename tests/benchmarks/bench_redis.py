"""RedisLimiter beside the other Python limiters, on one server over loopback TCP."""

from uuid import uuid4

import redis

from ratelimit_lab import GCRA, FixedWindow, LeakyBucket, RedisLimiter, SlidingCounter, SlidingLog, TokenBucket
from tests.benchmarks.peers import peers
from tests.benchmarks.timing import Row, best_seconds
from tests.stores.servers import TcpRedis

LIMIT, PERIOD = 100, 60
KEYS = [f"user-{number % 50}" for number in range(500)]  # every call is admitted, which is the most work
RULES = {
    "fixed_window": FixedWindow(LIMIT, PERIOD),
    "sliding_log": SlidingLog(LIMIT, PERIOD),
    "sliding_counter": SlidingCounter(LIMIT, PERIOD),
    "token_bucket": TokenBucket(LIMIT, LIMIT, per=PERIOD),
    "leaky_bucket": LeakyBucket(LIMIT, LIMIT, per=PERIOD),
    "gcra": GCRA(LIMIT, LIMIT, per=PERIOD),
}


def one_by_one(decide):
    decide("warm-up")  # connects, and loads the script
    return lambda: [decide(key) for key in KEYS]


def in_a_batch(limiter):
    limiter.decide("warm-up")
    return lambda: limiter.decide_many(KEYS)


def microseconds_each(algorithm, url):
    def ours():
        return RedisLimiter(RULES[algorithm], redis.Redis.from_url(url), prefix=uuid4().hex[:8])

    contenders = {"single": lambda: one_by_one(ours().decide), "batch": lambda: in_a_batch(ours())}
    for name in peers(algorithm, url, LIMIT, PERIOD):
        contenders[name] = lambda name=name: one_by_one(peers(algorithm, url, LIMIT, PERIOD)[name])
    return {name: seconds / len(KEYS) * 1e6 for name, seconds in best_seconds(contenders).items()}


def rows():
    with TcpRedis() as server:
        for algorithm in RULES:
            times = microseconds_each(algorithm, server.url)
            single, batch = times.pop("single"), times.pop("batch")
            peer = min(times, key=times.get)
            yield Row(f"Redis {algorithm}, one call", single, "µs", peer, times[peer], times_better=1)
            yield Row(
                f"Redis {algorithm}, each of a batch of {len(KEYS)}", batch, "µs", peer, times[peer], times_better=5
            )
