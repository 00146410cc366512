import math
from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratelimit_lab import GCRA, LeakyBucket, SlidingLog, TokenBucket, simulate
from tests.algorithms.definitions import KINDS, MICROSECOND, fits, limits, period, rates, requests, windows
from tests.clock import decisions

each_kind = pytest.mark.parametrize("kind", KINDS)


def draw(data, kind):
    rule = data.draw(KINDS[kind])
    return rule, data.draw(requests(rule))


@each_kind
@given(data=st.data())
def test_every_decision_follows_the_definition(kind, data):
    rule, rows = draw(data, kind)
    history = []
    for (now, cost), decision in zip(rows, decisions(rule, rows)):

        def fit(when, cost):
            return fits(rule, history, when, cost, first_seen=rows[0][0])

        assert decision.allowed == fit(now, cost)
        if decision.allowed:
            history.append((now, cost))
            assert decision.retry_after == 0
        elif decision.retry_after == math.inf:
            assert not fit(now + 10**12, cost)
        else:
            retry_at = now + round(decision.retry_after * 1_000_000) * MICROSECOND
            assert fit(retry_at, cost)
            assert not fit(retry_at - MICROSECOND, cost)
        assert decision.remaining == sum(fit(now, more) for more in range(1, 8))


@each_kind
@given(data=st.data())
def test_refusals_change_nothing(kind, data):
    rule, rows = draw(data, kind)
    made = decisions(rule, rows)
    kept = [index for index, decision in enumerate(made) if decision or index in (0, len(rows) - 1)]
    assert decisions(rule, [rows[index] for index in kept]) == [made[index] for index in kept]


@each_kind
@given(data=st.data(), max_delay=st.sampled_from([0, 0.05, math.inf]))
def test_simulate_equals_the_limiter(kind, data, max_delay):
    rule, rows = draw(data, kind)
    frame = pd.DataFrame([(float(time), cost) for time, cost in rows], columns=["time", "cost"])
    result = simulate(rule, frame, max_delay)
    expected = [(made.allowed, made.retry_after, made.delay) for made in decisions(rule, rows, max_delay=max_delay)]
    assert list(zip(result.allowed, result.retry_after, result.delay)) == expected


@each_kind
@given(data=st.data())
def test_a_rested_state_is_as_good_as_new(kind, data):
    rule, rows = draw(data, kind)
    times = [int(time / MICROSECOND) for time, _ in rows]
    state = rule.fresh(times[0] if times else 0)
    for now in times:
        if not rule.wait(state, now, 1):
            state = rule.take(state, now, 1)
    assert rule.remaining(state, max([rule.rested_at(state), *times])) == rule.max_cost


@given(rates, limits, windows, st.data())
def test_the_three_buckets_admit_alike(rate, capacity, per, data):
    token, gcra, leaky = (kind(rate, capacity, per) for kind in (TokenBucket, GCRA, LeakyBucket))
    rows = data.draw(requests(token))
    assert decisions(token, rows) == decisions(gcra, rows)
    assert decisions(token, rows) == [replace(made, delay=0) for made in decisions(leaky, rows)]


@given(data=st.data())
def test_a_leaky_bucket_starts_each_request_when_the_one_before_has_drained(data):
    rule, rows = draw(data, "leaky")
    free_at = -math.inf
    for (now, cost), decision in zip(rows, decisions(rule, rows)):
        if decision:
            start = max(now, free_at)
            assert round(decision.delay * 1_000_000) == math.ceil((start - now) / MICROSECOND)
            free_at = start + cost * period(rule)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "all of"])
@given(data=st.data())
def test_the_worst_burst_in_any_window(kind, data):
    rule, rows = draw(data, kind)
    if hasattr(rule, "window"):
        window, most = Fraction(rule.window), rule.limit * (1 if isinstance(rule, SlidingLog) else 2)
    else:
        window, most = 3 * period(rule), rule.capacity + 3
    admitted = [row for row, decision in zip(rows, decisions(rule, rows)) if decision]
    for end, _ in admitted:
        assert sum(cost for time, cost in admitted if end - window < time <= end) <= most
