import math

import pytest

from ratelimit_lab.exercises.interview.sizing import GIGABYTE, Sizing


def test_the_figures_of_the_strong_answer():
    plan = Sizing()
    assert (plan.shards, plan.keys, plan.memory) == (20, 60_000_000, 12 * GIGABYTE)
    assert (plan.shards_for_memory, plan.usual_load, plan.hottest_load) == (2, 0.5, 0.5)


def test_there_are_never_more_keys_than_users():
    assert Sizing(lifetime=86_400).keys == 100_000_000


def test_large_keys_let_memory_set_the_size():
    plan = Sizing(lifetime=3600, key_bytes=2000)
    assert (plan.shards_for_calls, plan.shards, plan.memory_load) == (20, 25, 0.5)


def test_a_hot_key_lands_on_one_shard_and_batches_cool_it():
    assert Sizing(hot_share=0.2).hottest_load == pytest.approx(2.4)
    batched = Sizing(hot_share=0.2, batch=100)
    assert (batched.calls, batched.shards) == (802_000, 17)
    assert batched.hottest_load == pytest.approx(800_000 / 17 / 100_000 + 0.02)


@pytest.mark.parametrize("bad", [{"requests": 0}, {"batch": -1}, {"users": math.nan}, {"hot_share": 1}])
def test_a_bad_figure_is_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        Sizing(**bad)
