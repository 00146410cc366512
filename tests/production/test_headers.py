import pytest

from ratelimit_lab import (
    GCRA,
    AllOf,
    Decision,
    FixedWindow,
    GuavaRateLimiter,
    LeakyBucket,
    Limiter,
    NginxLimitReq,
    Shared,
    SlidingLog,
    TokenBucket,
)
from ratelimit_lab.production.headers import quoted, rate_limit_headers

ADMITTED = Decision(True, 50, 0, 0)


def test_an_admitted_request_has_no_retry_after():
    assert rate_limit_headers("api", FixedWindow(100, 60), ADMITTED) == {
        "RateLimit-Policy": '"api";q=100;w=60',
        "RateLimit": '"api";r=50',
    }


@pytest.mark.parametrize(("later", "seconds"), [(0, 10), (0.5, 10), (1, 9), (9.999999, 1)])
def test_retry_after_rounds_up(later, seconds):
    now = 0
    limiter = Limiter(FixedWindow(1, 10, anchor="first_request"), clock=lambda: now)
    limiter.decide()
    now = later
    headers = rate_limit_headers("api", limiter.rule, limiter.decide())
    assert (headers["Retry-After"], headers["RateLimit"]) == (str(seconds), f'"api";r=0;t={seconds}')


@pytest.mark.parametrize(
    ("rule", "policy"),
    [
        (SlidingLog(5, 0.5), '"api";q=5;w=1'),
        (TokenBucket(2, 10), '"api";q=10;w=5'),
        (TokenBucket(2, 10, initial=0), '"api";q=10;w=5'),
        (LeakyBucket(3, 10), '"api";q=10;w=4'),
        (GCRA(100, 100, per=60), '"api";q=100;w=60'),
        (NginxLimitReq("2r/s", burst=9), '"api";q=10;w=5'),
        (GuavaRateLimiter(0.1), '"api";q=1;w=10'),
        (AllOf(Shared(FixedWindow(900, 60)), SlidingLog(5, 1)), '"api";q=5;w=1, "api-2";q=900;w=60'),
    ],
    ids=repr,
)
def test_each_rule_states_its_quota(rule, policy):
    assert rate_limit_headers("api", rule, ADMITTED)["RateLimit-Policy"] == policy


def test_a_name_stays_text():
    assert quoted('a"b\\') == r'"a\"b\\"'
    for name in ("two\r\nlines", "限流", None):
        with pytest.raises(ValueError, match="printable ASCII"):
            quoted(name)
