"""The plain solutions are twins of the core's rules, so each is held equal to its rule on the grader's own traffic."""

import math
from collections import Counter
from types import SimpleNamespace

import pytest

import ratelimit_lab as rl
from ratelimit_lab import exercises
from ratelimit_lab.exercises.grading.lua import ScriptDriver
from ratelimit_lab.exercises.grading.trial import Trial
from ratelimit_lab.stores.server import open_redis


def verdict(limiter, now, cost=1):
    return limiter.decide(cost=cost).allowed


def keyed(limiter, now, key, *_):
    return limiter.decide(key).allowed


def departure(limiter, now):
    decision = limiter.decide()
    return now + decision.delay if decision else None


def wait(limiter, now, cost=1, timeout=math.inf):
    decision = limiter.decide(cost=cost, max_delay=timeout)
    return decision.delay if decision else None


def headers(limiter, now):
    decision = limiter.decide()
    return decision.allowed, decision.remaining, math.ceil(decision.retry_after)


def both_levels(user_limit, tenant_limit, window):
    tenant = rl.Shared(rl.FixedWindow(tenant_limit, window), by=lambda key: key[0])
    return rl.AllOf(rl.FixedWindow(user_limit, window), tenant)


TWINS = {
    "repeat_suppressor": (lambda quiet: rl.SlidingLog(1, quiet), keyed),
    "fixed_window": (rl.FixedWindow, verdict),
    "sliding_log": (rl.SlidingLog, verdict),
    "sliding_cells": (rl.SlidingCells, verdict),
    "weighted_counter": (rl.SlidingCounter, verdict),
    "token_bucket": (rl.TokenBucket, verdict),
    "leaky_queue": (rl.LeakyBucket, departure),
    "gcra": (rl.GCRA, verdict),
    "retry_after": (rl.SlidingLog, headers),
    "user_and_tenant": (
        both_levels,
        lambda limiter, now, tenant, user, cost=1: limiter.try_acquire((tenant, user), cost),
    ),
    "many_keys": (rl.TokenBucket, keyed),
    "thread_safety": (rl.TokenBucket, verdict),
    "guava_waits": (rl.GuavaRateLimiter, wait),
    "nginx_burst": (lambda rate, burst, delay: rl.NginxLimitReq(f"{rate}r/s", burst, delay=delay), wait),
    "lua_limiter": (lambda limit, window: rl.SlidingLog(limit, window / 1000), keyed),
    "login_guard": (rl.FixedWindow, verdict),
    "comment_box": (rl.FixedWindow, keyed),
    "sms_codes": (rl.SlidingLog, verdict),
    "search_api": (rl.SlidingLog, verdict),
    "photo_uploads": (rl.TokenBucket, verdict),
    "report_export": (rl.TokenBucket, verdict),
    "game_chat": (rl.TokenBucket, verdict),
    "sensor_feed": (rl.TokenBucket, verdict),
    "webhook_sender": (rl.LeakyBucket, verdict),
    "print_queue": (rl.LeakyBucket, verdict),
    "ticket_sale": (rl.SlidingLog, verdict),
    "password_reset": (lambda limit, window: rl.FixedWindow(limit, window, "first_request"), verdict),
}


def solved(name):
    """Each of the grader's cases, with what the solution gives."""
    exercise = (exercises.get if name in exercises.names() else exercises.hunt)(name)
    trial = Trial(exercise, exercise.reference, exercise.judge.driver)
    return [(case, list(trial.outcomes(case))) for case in exercise.judge.cases()]


def on_a_clock(rule):
    clock = SimpleNamespace(now=0)
    return rl.Limiter(rule, lambda: clock.now), clock


@pytest.mark.parametrize("name", TWINS)
def test_the_solution_decides_as_the_core_does(name, monkeypatch, request):
    if name == "lua_limiter":
        server = open_redis()
        request.addfinalizer(server.close)
        monkeypatch.setattr(ScriptDriver, "client", server.client, raising=False)
    rule, ask = TWINS[name]
    for case, outcomes in solved(name):
        limiter, clock = on_a_clock(rule(**case.settings))
        for call, outcome in zip(case.calls, outcomes, strict=True):
            clock.now = call.now
            assert ask(limiter, call.now, *call.args) == outcome, case


def test_blocking_acquire_waits_for_the_cores_retry_after():
    for case, outcomes in solved("blocking_acquire"):
        limiter, clock = on_a_clock(rl.TokenBucket(**case.settings))
        for call, outcome in zip(case.calls, outcomes, strict=True):
            (cost, timeout), clock.now = call.args, max(clock.now, call.now)
            pause = limiter.decide(cost=cost).retry_after
            if 0 < pause <= timeout:
                clock.now += pause
                assert limiter.try_acquire(cost=cost)
            assert outcome.text == (
                "False at once" if pause > timeout else f"True after {pause:g} s" if pause else "True at once"
            )


# The core has no twin of the next three, so they are held to their statements, written out the slow way.


def test_hit_counter_counts_the_window():
    for case, outcomes in solved("hit_counter"):
        for index, (call, outcome) in enumerate(zip(case.calls, outcomes)):
            if call.method == "count":
                hits = [each.now for each in case.calls[:index] if each.method == "hit"]
                assert outcome == sum(time > call.now - case.settings["window"] for time in hits)


def test_gateway_counts_every_arrival():
    for case, outcomes in solved("gateway"):
        times, verdicts = [], Counter()
        for call, outcome in zip(case.calls, outcomes):
            if call.method == "dropped":
                assert outcome == verdicts[False]
                continue
            times.append(call.now)
            rules = case.settings["rules"]
            assert outcome == all(sum(time > call.now - window for time in times) <= limit for limit, window in rules)
            verdicts[outcome] += 1


def test_expiring_credits_spends_one_credit_at_a_time():
    for case, outcomes in solved("expiring_credits"):
        expiries = []
        for call, outcome in zip(case.calls, outcomes):
            expiries = sorted(expiry for expiry in expiries if expiry > call.now)
            match call.method, call.args:
                case "grant", (amount, ttl):
                    expiries += [call.now + ttl] * amount
                case "spend", (amount,):
                    assert outcome == (amount <= len(expiries))
                    del expiries[: amount * outcome]
                case _:
                    assert outcome == len(expiries)
