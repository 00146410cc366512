import pytest

from ratelimit_lab import SlidingCounter, TokenBucket
from ratelimit_lab.simulation.sync import MemoryTotals, SyncedNode

RULE = SlidingCounter(10, 10)


def pair():
    store = MemoryTotals()
    return SyncedNode(RULE, store), SyncedNode(RULE, store)


def room(node, now):
    return sum(node.allow(now) for _ in range(30))


def test_a_node_knows_of_the_others_only_after_both_have_synced():
    a, b = pair()
    assert a.allow(0, 6)
    b.sync(1)
    assert b.view(1_000_000) == (10_000_000, 0, 0)
    a.sync(2)
    b.sync(3)
    assert (room(a, 3), room(b, 3)) == (4, 4)


def test_counts_unsent_when_a_window_ends_still_arrive():
    a, b = pair()
    assert a.allow(9.9, 10)
    a.sync(10.1)
    b.sync(10.2)
    assert (room(b, 10.2), room(b, 15)) == (0, 5)


def test_a_lost_reply_is_not_counted_twice():
    a, b = pair()
    a.allow(0, 3)
    a.store.exchange(a.name, {10_000_000: 3})  # the store hears, and the node never learns that it did
    a.allow(1, 2)
    a.sync(2)
    b.sync(2)
    assert (room(a, 2), room(b, 2)) == (5, 5)


def test_a_restarted_node_adds_to_what_it_admitted_before():
    before, after = pair()
    before.allow(0, 6)
    before.sync(0)
    after.allow(1, 2)
    after.sync(1)
    assert room(after, 1) == 2


def test_old_news_fades_and_time_never_runs_backward():
    a, b = pair()
    a.allow(0, 10)
    a.sync(0)
    b.sync(0)
    assert (room(b, 1), room(b, 20), room(b, 1)) == (0, 10, 0)


def test_bad_input():
    a, _ = pair()
    assert not a.allow(0, 11)
    with pytest.raises(ValueError, match="cost"):
        a.allow(0, 0)
    for now in (float("nan"), "noon"):
        with pytest.raises(ValueError, match="now"):
            a.sync(now)
    with pytest.raises(TypeError, match="SlidingCounter"):
        SyncedNode(TokenBucket(1, 1), MemoryTotals())
