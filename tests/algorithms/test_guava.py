import math

import pandas as pd
import pytest

from ratelimit_lab import GuavaRateLimiter, Limiter, simulate, traffic
from tests.real_programs import guava_oracle
from tests.real_programs.scenarios import guava_answers, guava_model_answers, guava_rule, random_guava, recorded

each_recording = pytest.mark.parametrize("scenario", recorded("guava"), ids=lambda scenario: scenario["name"])


@each_recording
def test_limiter_gives_guavas_recorded_verdicts_and_waits(scenario):
    assert guava_model_answers(scenario) == guava_answers(scenario)


@each_recording
def test_state_equals_guavas_to_the_last_bit(scenario):
    rule = guava_rule(scenario)
    state = rule.fresh(0)
    for (now, permits, _), (granted, _, stored, next_free) in zip(scenario["inputs"], scenario["outputs"]):
        if granted:
            state = rule.take(state, now, permits)
        assert state == (stored, next_free)


@each_recording
def test_simulate_gives_guavas_recorded_waits(scenario):
    """simulate has one timeout for all calls, so it gets those that Guava granted: a refusal changes nothing."""
    granted = [(call, wait) for call, (ok, wait) in zip(scenario["inputs"], guava_answers(scenario)) if ok]
    calls = pd.DataFrame([(t / 1e6, permits) for (t, permits, _), _ in granted], columns=["time", "cost"])
    assert simulate(guava_rule(scenario), calls).delay.tolist() == [wait / 1e6 for _, wait in granted]


def test_fresh_traffic_gets_the_same_answers_from_the_real_guava():
    for scenario in guava_oracle.record([random_guava(seed, 200) for seed in range(60)]):
        assert guava_model_answers(scenario) == guava_answers(scenario)


def test_warming_up_drags_on_for_a_client_that_polls_at_the_rate():
    assert simulate(GuavaRateLimiter(10, warmup=5), traffic.steady(10, 60), max_delay=0).allowed.sum() == 228


def test_remaining_counts_a_permit_that_lacks_under_a_microsecond():
    limiter = Limiter(GuavaRateLimiter(3), iter([0, *[0.666666] * 9]).__next__)  # 1.999998 permits stored
    decisions = [limiter.decide(max_delay=0) for _ in range(4)]
    assert [(made.allowed, made.remaining) for made in decisions] == [(True, 2), (True, 1), (True, 0), (False, 0)]


@pytest.mark.parametrize("rule", [GuavaRateLimiter(5), GuavaRateLimiter(0.5), GuavaRateLimiter(2, warmup=4)], ids=repr)
def test_a_forgotten_key_is_treated_as_if_it_had_been_kept(rule):
    clock = [0]
    crowded, alone = Limiter(rule, lambda: clock[0]), Limiter(rule, lambda: clock[0])
    for key in range(2000):
        crowded.decide(key, cost=3)
    alone.decide(0, cost=3)
    clock[0] = 60
    assert [crowded.decide(0) for _ in range(9)] == [alone.decide(0) for _ in range(9)]
    assert crowded.key_count == 1


def test_acquire_takes_a_huge_cost_at_once_and_the_next_caller_pays():
    limiter = Limiter(GuavaRateLimiter(1), clock=lambda: 0)
    assert limiter.acquire(cost=100)
    assert not limiter.acquire(timeout=99)
    assert limiter.decide().delay == 100


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"rate": 5, "warmup": 0}, "real Guava stops limiting"),
        ({"rate": 5, "warmup": 1e-9}, "warmup"),
        ({"rate": 5, "warmup": -1}, "warmup"),
        ({"rate": 5, "warmup": "4"}, "warmup"),
        *[({"rate": rate}, "rate") for rate in (0, -1, math.nan, math.inf, "5", None, True)],
    ],
)
def test_a_bad_setting_is_named(settings, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        GuavaRateLimiter(**settings)
