"""Their odd arithmetic must still keep the promises of every rule."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ratelimit_lab import AllOf, GuavaRateLimiter, NginxLimitReq

guavas = st.builds(GuavaRateLimiter, st.sampled_from([0.01, 1, 3, 7.3, 5000]), st.sampled_from([None, 0.01, 2.5]))
rates, counts = st.sampled_from(["1r/m", "100r/m", "3r/s", "7r/s", "2000r/s"]), st.integers(0, 6)
nginxes = st.builds(NginxLimitReq, rates, counts, nodelay=st.booleans()) | st.builds(
    NginxLimitReq, rates, counts, delay=counts
)
rules = guavas | nginxes | st.builds(AllOf, nginxes, nginxes | guavas)
spans = st.sampled_from([0, 1, 999, 1000, 333_333, 10**6]) | st.integers(0, 3 * 10**6)
calls = st.lists(st.tuples(spans, st.integers(1, 3), spans), min_size=5, max_size=25)


def moments(rule, calls):
    """(state, now, cost, max_delay) at each call, with every call that fits charged."""
    now = 1_800_000_000_000_000
    state = rule.fresh(now)
    for pause, cost, max_delay in calls:
        now, cost = now + pause, min(cost, rule.max_cost)
        yield state, now, cost, max_delay
        if not rule.wait(state, now, cost):
            state = rule.take(state, now, cost)


@settings(max_examples=200)
@given(rules, calls)
def test_retry_after_is_exact_with_any_max_delay(rule, calls):
    for state, now, cost, max_delay in moments(rule, calls):
        wait = rule.wait_within(state, now, cost, max_delay)
        for then in range(max(now, now + wait - 1), now + wait + 1):
            fits = not rule.wait(state, then, cost) and rule.queue_time(state, then) <= max_delay
            assert fits == (then == now + wait)


@given(nginxes, calls)
def test_remaining_is_how_many_more_nginx_admits(rule, calls):
    for state, now, _, _ in moments(rule, calls):
        for _ in range(rule.remaining(state, now)):
            assert not rule.wait(state, now, 1)
            state = rule.take(state, now, 1)
        assert rule.wait(state, now, 1)


@given(st.builds(NginxLimitReq, rates, counts, nodelay=st.just(True)), calls)
def test_without_a_queue_a_cost_fits_if_that_much_remains_and_uses_up_that_much(rule, calls):
    for state, now, cost, _ in moments(rule, calls):
        room = rule.remaining(state, now)
        assert (cost <= room) == (not rule.wait(state, now, cost))
        assert cost > room or rule.remaining(rule.take(state, now, cost), now) == room - cost


@given(guavas, calls)
def test_remaining_is_how_many_more_guava_lets_go_without_waiting(rule, calls):
    for state, now, _, _ in moments(rule, calls):
        for _ in range(rule.remaining(state, now)):
            assert not rule.queue_time(state, now)
            state = rule.take(state, now, 1)
        assert rule.queue_time(state, now)


@given(guavas | nginxes, calls)
def test_a_rested_state_is_as_good_as_one_never_used(rule, calls):
    for state, now, cost, _ in moments(rule, calls):
        then = max(now, rule.rested_at(state)) + 1
        assert rule.take(state, then, cost) == rule.take(rule.fresh(0), then, cost)
