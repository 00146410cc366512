"""A backend that slows down for a while, behind a limit that is fixed or follows it."""

import math
from bisect import bisect_right

import pandas as pd

from ratelimit_lab.algorithms import TokenBucket
from ratelimit_lab.algorithms.units import ratio
from ratelimit_lab.limiter import Limiter
from ratelimit_lab.production.aimd import AIMD

DURATION, SLOW_FROM, SLOW_UNTIL = 60, 15, 40  # in seconds
OFFERED, USUAL_CAPACITY = 60, 50  # requests a second
PATIENCE = 1.0  # a later reply is useless, though the backend still does the work
REVIEWS = 2  # of the limit, each second
BURST = 2  # enough that evenly spaced requests can use the whole rate


def slow_backend(limit: float | AIMD, slow_capacity: float = 15, target: float = 0.25) -> pd.DataFrame:
    """One row for each review: time, capacity, limit, queue, wait, and useful, late and refused requests a second.

    The backend serves one request at a time, in order. An AIMD `limit` is told of overload when the
    latest reply took over `target` seconds; it knows nothing of the capacity, and is itself left as it was.
    """
    ratio("slow_capacity", slow_capacity)
    ratio("target", target)
    aimd = AIMD(limit.least, limit.most, limit.increase, limit.decrease) if isinstance(limit, AIMD) else None
    rate = limit.most if isinstance(limit, AIMD) else float(ratio("limit", limit))

    def capacity(time: float) -> float:
        return slow_capacity if SLOW_FROM <= time < SLOW_UNTIL else USUAL_CAPACITY

    now = free_at = cut_at = 0.0
    limiter = Limiter(TokenBucket(rate, BURST), clock=lambda: now)
    sent: list[float] = []
    answered: list[float] = []
    rows = []
    for review in range(DURATION * REVIEWS):
        start, end = review / REVIEWS, (review + 1) / REVIEWS
        outcomes = {"useful": 0, "late": 0, "refused": 0}
        for request in range(OFFERED // REVIEWS):
            now = start + request / OFFERED
            if not limiter.try_acquire():
                outcomes["refused"] += REVIEWS
                continue
            begins = max(now, free_at)
            free_at = begins + 1 / capacity(begins)
            sent.append(now)
            answered.append(free_at)
            outcomes["useful" if free_at - now <= PATIENCE else "late"] += REVIEWS
        now = end
        wait = answered[-1] - sent[-1] if outcomes["refused"] < OFFERED else max(0.0, free_at - now)
        latest = bisect_right(answered, now) - 1
        backlog = {"queue": len(answered) - 1 - latest, "wait": wait}
        rows.append({"time": start, "capacity": capacity(start), "limit": rate, **backlog, **outcomes})

        # As in TCP, a request sent before the last cut says nothing about whether that cut was enough.
        if aimd and latest >= 0 and sent[latest] >= cut_at:
            overloaded = answered[latest] - sent[latest] > target
            cut_at = now if overloaded else cut_at
            rate = aimd.update(overloaded)
            limiter.set_rule(TokenBucket(math.ceil(rate * 1000), BURST, per=1000))
    return pd.DataFrame(rows)


def backend_summary(reviews: pd.DataFrame) -> dict[str, float]:
    totals = {outcome: int(reviews[outcome].sum()) // REVIEWS for outcome in ("useful", "late", "refused")}
    return totals | {"longest wait (s)": round(float(reviews["wait"].max()), 1)}
