import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import ratelimit_lab
from ratelimit_lab import (
    GCRA,
    AllOf,
    Decision,
    FixedWindow,
    LeakyBucket,
    Shared,
    SlidingCells,
    SlidingCounter,
    SlidingLog,
    TokenBucket,
)
from tests.clock import decisions, verdicts

WINDOWS = [FixedWindow, SlidingLog, SlidingCells, SlidingCounter]
BUCKETS = [TokenBucket, LeakyBucket, GCRA]
TEN_A_MINUTE = [kind(10, 60) for kind in WINDOWS] + [kind(10, 10, per=60) for kind in BUCKETS]


@pytest.mark.parametrize(
    ("rule", "requests", "expected"),
    [
        (FixedWindow(2, 10), [9, 9, 9.999999, 10, 10, 10], "AAdAAd"),
        (FixedWindow(2, 10, "first_request"), [9, 9, 10, 18.999999, 19], "AAddA"),
        (FixedWindow(2, 10, "first_request"), [(0, 3), 9, 9, 10], "dAAd"),  # a refusal opens no window
        (SlidingLog(2, 10), [0, 5, 9.999999, 10, 14, 15], "AAdAdA"),
        (SlidingLog(10**9, 10), [(0, 10**9), 9, (10, 10**9)], "AdA"),
        (SlidingCells(60, 60), [(9.999, 60), 59.999, (60, 60)], "AdA"),
        (SlidingCounter(50, 60), [(0, 42), (75, 18), 75], "AAd"),  # 42 * 0.75 + 18 = 49.5
        (SlidingCounter(2, 10), [(9, 2), (20, 2)], "AA"),
        (TokenBucket(1, 5, initial=0), [7, 7.5, 8, 8], "ddAd"),
        (TokenBucket(1, 5), [100, 40, 41], "AAA"),
        (TokenBucket(1, 5), [(100, 5), 95, 100], "Add"),
        (TokenBucket(1, 1, per=10), range(11), "AdddddddddA"),
        (TokenBucket(0.1, 1), range(11), "AdddddddddA"),
        (TokenBucket(1 / 3, 1), [0, 2.999999, 3], "AdA"),
        (TokenBucket(1e-9, 1), [0, 1e9 - 1, 1e9], "AdA"),
        (AllOf(SlidingLog(1, 1), SlidingLog(2, 10)), [0, 0, 1, 2, 10], "AdAdA"),
    ],
)
def test_verdicts(rule, requests, expected):
    assert verdicts(rule, requests) == expected


@pytest.mark.parametrize("rule", TEN_A_MINUTE, ids=repr)
def test_costs(rule):
    assert verdicts(rule, [(0, 8), (0, 5), (0, 1)]) == "AdA"
    assert decisions(rule, [(0, 5), (0, 100)])[1] == Decision(False, 5, math.inf, 0)


@pytest.mark.parametrize("kind", BUCKETS)
@pytest.mark.parametrize("start", [0, 1_800_000_000])
def test_a_perfectly_paced_client_is_never_refused(kind, start):
    assert "d" not in verdicts(kind(10, 1), [start + n / 10 for n in range(1000)])


def test_a_log_does_not_count_refusals():
    assert verdicts(SlidingLog(10, 600), range(0, 3600, 30)).count("A") == 60


def test_retry_after():
    assert decisions(TokenBucket(1, 1), [0, 0.2])[1].retry_after == 0.8
    assert decisions(FixedWindow(1, 10, "first_request"), [0, 0.5])[1].retry_after == 9.5


def test_a_request_that_would_wait_too_long_is_refused_and_not_charged():
    assert decisions(LeakyBucket(2, 5), [0, 0, 0, 0, 0.25, 0.5], max_delay=1) == [
        Decision(True, 4, 0, 0),
        Decision(True, 3, 0, 0.5),
        Decision(True, 2, 0, 1),
        Decision(False, 2, 0.5, 0),
        Decision(False, 2, 0.25, 0),
        Decision(True, 2, 0, 1),
    ]


@pytest.mark.parametrize("bad", [0, -1, math.nan, math.inf, "5", None, True])
@pytest.mark.parametrize("rule", TEN_A_MINUTE, ids=repr)
def test_a_bad_parameter_is_named(rule, bad):
    for name in rule.settings().keys() - {"initial"}:
        with pytest.raises((TypeError, ValueError), match=f"^{name} must be"):
            type(rule)(**rule.settings() | {name: bad})


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: FixedWindow(2.5, 1), "limit must be a whole number"),
        (lambda: SlidingLog(1, 1e-9), "window must be at least a microsecond"),
        (lambda: TokenBucket(1, 5, initial=6), "initial must be from 0 to the capacity"),
        (lambda: TokenBucket(1, 5, initial=-1), "initial must be"),
        (lambda: AllOf(), "one or more rules"),
        (lambda: AllOf(TokenBucket), "one or more rules"),
        (lambda: Shared(GCRA(1, 1), by="tenant"), "by must be a function"),
    ],
)
def test_other_bad_settings(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()


@pytest.mark.parametrize("rate", [np.float64(0.5), np.float32(0.5), Fraction(1, 2)])
def test_any_kind_of_number_will_do(rate):
    assert verdicts(TokenBucket(rate, np.int64(1)), [0, 1, (2, np.int32(1)), (4, 1.0)]) == "AdAA"


@pytest.mark.parametrize(
    "call",
    [
        "FixedWindow(limit=10, window=60, anchor='first_request')",
        "TokenBucket(rate=0.5, capacity=3, initial=0)",
        "AllOf(GCRA(rate=1, capacity=2, per=60), Shared(SlidingCells(limit=5, window=1)))",
    ],
)
def test_a_rule_is_a_value_whose_repr_is_its_call(call):
    rule = eval(call, vars(ratelimit_lab))
    assert repr(rule) == call
    assert {rule} == {pickle.loads(pickle.dumps(rule))}


def test_a_rule_cannot_be_changed():
    with pytest.raises(AttributeError, match="build a new TokenBucket"):
        TokenBucket(1, 1).rate = 5
