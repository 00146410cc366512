import asyncio
import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratelimit_lab import ConcurrencyLimit, simulate
from ratelimit_lab.concurrency import NoFreeSlot


def test_each_key_has_its_own_slots_and_a_refusal_holds_none():
    slots = ConcurrencyLimit(2)
    with slots.slot("ann"), slots.slot("ann"), slots.slot("bob"), slots.slot():
        with pytest.raises(NoFreeSlot, match="'ann' is in use: the limit is 2"), slots.slot("ann"):
            pytest.fail("the block ran without a slot")
        assert [slots.in_progress(key) for key in ("ann", "bob", None, "cat")] == [2, 1, 1, 0]
    assert slots.key_count == 0


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_error_frees_the_slot(error):
    slots = ConcurrencyLimit(1)
    with pytest.raises(error), slots.slot():
        raise error
    assert slots.try_acquire()


def test_a_cancelled_holder_frees_the_slot():
    slots = ConcurrencyLimit(1)

    async def hold():
        async with slots.slot():
            await asyncio.Event().wait()

    async def main():
        holder = asyncio.create_task(hold())
        await asyncio.sleep(0)
        with pytest.raises(NoFreeSlot):
            await hold()
        holder.cancel()
        await asyncio.wait([holder])
        assert slots.try_acquire()

    asyncio.run(main())


def test_threads_get_exactly_the_limit():
    class Key:
        def __hash__(self):
            threading.Event().wait(0.001)  # lets another thread in between the check and the count
            return 0

    slots, key = ConcurrencyLimit(3), Key()
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(slots.try_acquire, [key] * 16)) == 3
        list(pool.map(slots.release, [key] * 3))
    assert slots.key_count == 0


def test_releasing_a_slot_that_nobody_holds_is_an_error():
    with pytest.raises(RuntimeError, match="none to release"):
        ConcurrencyLimit(1).release("ann")


def test_memory_shrinks_after_a_crowd_even_while_one_request_stays():
    slots = ConcurrencyLimit(1)
    with slots.slot("slow"):
        with ExitStack() as crowd:
            for key in range(50_000):
                crowd.enter_context(slots.slot(key))
            at_peak = sys.getsizeof(slots._held)
        assert sys.getsizeof(slots._held) < at_peak / 30
        assert not slots.try_acquire("slow")


@pytest.mark.parametrize("limit", [0, -1, 1.5, math.nan, "2", None, True])
def test_a_bad_limit_is_named(limit):
    with pytest.raises((TypeError, ValueError), match="limit must be a whole number"):
        ConcurrencyLimit(limit)


@given(st.integers(1, 3), st.lists(st.tuples(st.integers(0, 20), st.sampled_from("ab"), st.integers(0, 9))))
def test_simulate_refuses_only_while_the_slots_are_full_and_says_when_one_frees(limit, requests):
    requests = [(time / 10, key, duration / 10) for time, key, duration in requests]
    result = simulate(ConcurrencyLimit(limit), pd.DataFrame(requests, columns=["time", "key", "duration"]))
    served = []
    for (now, key, duration), row in zip(sorted(requests, key=lambda request: request[0]), result.itertuples()):
        ends = [end for holder, end in served if holder == key and end > now]
        assert (row.allowed, row.delay) == (len(ends) < limit, 0)
        assert row.retry_after == pytest.approx(0 if row.allowed else min(ends) - now)
        served += [(key, round(now + duration, 1))] * row.allowed


def test_simulate_takes_datetimes_and_timedeltas_and_leaves_the_live_slots_alone():
    slots = ConcurrencyLimit(1)
    times = pd.Timestamp("2026-01-01", tz="UTC") + pd.to_timedelta([0, 1, 2], unit="s")
    with slots.slot():
        result = simulate(slots, pd.DataFrame({"time": times, "duration": pd.Timedelta(seconds=2)}))
        assert slots.in_progress() == 1
    assert list(result) == ["time", "key", "cost", "allowed", "delay", "retry_after"]
    assert result.retry_after.tolist() == [0, 1, 0]


@pytest.mark.parametrize("duration", [-1, math.nan, math.inf, None, "slow", True, pd.Timestamp("2026-01-01")])
def test_a_bad_duration_is_named(duration):
    with pytest.raises((TypeError, ValueError), match=r"^duration"):
        simulate(ConcurrencyLimit(1), pd.DataFrame({"time": [0], "duration": [duration]}))


def test_traffic_without_durations_says_what_to_add():
    with pytest.raises(ValueError, match="need a 'duration' column"):
        simulate(ConcurrencyLimit(1), [0, 1])
