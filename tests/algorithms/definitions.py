"""Each algorithm as its plainest definition: may `cost` be admitted at `now`, after the admitted `history`?

Times are exact Fractions of a second, and nothing is kept between calls.
"""

from fractions import Fraction

from hypothesis import strategies as st

from ratelimit_lab import GCRA, AllOf, FixedWindow, LeakyBucket, SlidingCells, SlidingCounter, SlidingLog, TokenBucket

MICROSECOND = Fraction(1, 1_000_000)


def fits(rule, history, now, cost, first_seen):
    def spent(counts):
        return sum(paid for time, paid in history if counts(time))

    if isinstance(rule, AllOf):
        return all(fits(member, history, now, cost, first_seen) for member in rule.rules)
    if isinstance(rule, TokenBucket | LeakyBucket | GCRA):
        rate = Fraction(rule.rate) / Fraction(rule.per)
        initial = getattr(rule, "initial", None)
        allowances = [(time, rule.capacity) for time, _ in history] + [(now, rule.capacity)]
        allowances += [] if initial is None else [(first_seen, initial)]
        return all(
            spent(lambda time, since=since: time >= since) + cost <= saved + rate * (now - since)
            for since, saved in allowances
        )
    window = Fraction(rule.window)
    if isinstance(rule, SlidingLog):
        used = spent(lambda time: now - window < time)
    elif isinstance(rule, SlidingCells):
        cell = window / rule.cells
        used = spent(lambda time: now // cell - time // cell < rule.cells)
    elif isinstance(rule, SlidingCounter):
        previous = spent(lambda time: time // window == now // window - 1)
        used = previous * (1 - now % window / window) + spent(lambda time: time // window == now // window)
    elif rule.anchor == "clock":
        used = spent(lambda time: time // window == now // window)
    else:
        opened = None
        for time in [time for time, _ in history] + [now]:
            opened = time if opened is None or time >= opened + window else opened
        used = spent(lambda time: time >= opened)
    return used + cost <= rule.limit


limits = st.integers(1, 6)
windows = st.sampled_from([Fraction(1, 100_000), Fraction(1, 10), 1, Fraction(7, 3000) * 3, 60, 30 * 86_400])
rates = st.sampled_from([Fraction(1, 10), Fraction(1, 3), 1, 3, 7, 10**9])

KINDS = {
    "fixed by the clock": st.builds(FixedWindow, limits, windows),
    "fixed by request": st.builds(FixedWindow, limits, windows, st.just("first_request")),
    "log": st.builds(SlidingLog, limits, windows),
    "cells": st.builds(SlidingCells, limits, windows, st.integers(1, 13)),
    "counter": st.builds(SlidingCounter, limits, windows),
    "token": st.builds(TokenBucket, rates, limits, windows, st.sampled_from([None, None, 0, 1])),
    "leaky": st.builds(LeakyBucket, rates, limits, windows),
    "gcra": st.builds(GCRA, rates, limits, windows),
}
KINDS["all of"] = st.lists(st.one_of(*KINDS.values()), min_size=1, max_size=3).map(lambda rules: AllOf(*rules))


def period(rule):
    """The length of time on which the rule turns."""
    if isinstance(rule, AllOf):
        return period(rule.rules[0])
    return Fraction(rule.window) if hasattr(rule, "window") else Fraction(rule.per) / rule.rate


@st.composite
def requests(draw, rule):
    """(time, cost) rows that crowd around the rule's edges, near zero, below it or at epoch size."""
    now = Fraction(draw(st.sampled_from([0, -5, 1_800_000_000])))
    steps = st.tuples(st.sampled_from([0, 0, 0, 1, 2, 3, 6, 12, 30]), st.sampled_from([0, 0, -1, 1]))
    rows = []
    for (twelfths, nudge), cost in draw(
        st.lists(st.tuples(steps, st.sampled_from([1, 1, 1, 2, 3, 7])), min_size=5, max_size=25)
    ):
        now += max(0, period(rule) * twelfths / 12 // MICROSECOND + nudge) * MICROSECOND
        if now < 4_000_000_000:  # beyond this a float clock cannot tell microseconds apart
            rows.append((now, cost))
    return rows
