"""What counting costs a decision, and how long a change of rule holds the lock."""

from ratelimit_lab import Limiter, TokenBucket
from ratelimit_lab.production import Monitored
from tests.benchmarks.timing import Row, best_seconds

CALLS = KEYS = 50_000


def deciding(limiter):
    return lambda: [limiter.decide("key") for _ in range(CALLS)]


def changing():
    limiter = Limiter(TokenBucket(1, 10), clock=lambda: 0)
    for key in range(KEYS):
        limiter.try_acquire(key)
    return lambda: limiter.set_rule(TokenBucket(2, 20))


def rows():
    rule = TokenBucket(1, CALLS)
    best = best_seconds(
        {
            "bare": lambda: deciding(Limiter(rule)),
            "monitored": lambda: deciding(Monitored(Limiter(rule))),
            "change": changing,
        }
    )
    yield Row("Monitored.decide", best["monitored"] / CALLS * 1e6, "µs", "Limiter.decide", best["bare"] / CALLS * 1e6)
    yield Row("set_rule, for each active key", best["change"] / KEYS * 1e6, "µs")
