import pytest

from ratelimit_lab import FixedWindow, GuavaRateLimiter, NginxLimitReq, SlidingCounter, TokenBucket, simulate
from ratelimit_lab.simulation import retry_storm as module
from ratelimit_lab.simulation.retry_storm import ROUND_TRIP, STRATEGIES, retry_storm, storm_summary

SERVER = TokenBucket(rate=20, capacity=5)
ONE_EVER = FixedWindow(1, 1000)


def pauses(strategy, **settings):
    requests = retry_storm(ONE_EVER, strategy, clients=2, **settings)
    loser = requests[requests.client == requests.client.iloc[-1]]
    return loser.time.diff().dropna().tolist()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_verdicts_are_the_rules_and_a_served_client_stops(strategy):
    requests = retry_storm(SERVER, strategy, clients=40)
    assert requests.time.is_monotonic_increasing
    assert requests.allowed.tolist() == simulate(SERVER, requests.time).allowed.tolist()
    for _, own in requests.groupby("client"):
        assert own.attempt.tolist() == list(range(1, len(own) + 1))
        assert not own.allowed.iloc[:-1].any()


@pytest.mark.parametrize("rule", [SlidingCounter(9, 1), GuavaRateLimiter(13, 2), NginxLimitReq("13r/s", 4)], ids=repr)
def test_requests_refused_without_asking_are_those_that_the_rule_refuses(rule):
    requests = retry_storm(rule, "no backoff", clients=40)
    assert requests.allowed.tolist() == simulate(rule, requests.time, max_delay=0).allowed.tolist()


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [("no backoff", [1, 1, 1, 1, 1]), ("backoff", [1, 2, 4, 4, 4])],
)
def test_pauses(strategy, expected):
    assert pauses(strategy, first_pause=1, tries=6) == pytest.approx(expected, abs=ROUND_TRIP[1])


def test_jitter_stays_under_the_ceiling_and_averages_half_of_it():
    taken = pauses("jitter", first_pause=1, longest_pause=1, duration=500)
    assert max(taken) <= 1 + ROUND_TRIP[1]
    assert sum(taken) / len(taken) == pytest.approx(0.515, abs=0.03)


@pytest.mark.parametrize("strategy", ["Retry-After", "Retry-After + jitter"])
def test_a_lone_client_that_obeys_retry_after_needs_one_retry(strategy):
    assert retry_storm(TokenBucket(1, 1, per=2.5), strategy, clients=2).allowed.tolist() == [True, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_backoff_saves_requests_and_jitter_saves_time(seed):
    none, backoff, jitter = (storm_summary(retry_storm(SERVER, name, seed=seed)) for name in list(STRATEGIES)[:3])
    assert none["requests"] > 2 * max(backoff["requests"], jitter["requests"])
    assert jitter["not served"] == 0 < backoff["not served"]


def test_a_seed_fixes_the_storm():
    assert retry_storm(SERVER).equals(retry_storm(SERVER))
    assert not retry_storm(SERVER).equals(retry_storm(SERVER, seed=1))


@pytest.mark.parametrize(
    "bad", [{"strategy": "x"}, {"clients": 0}, {"first_pause": 0}, {"longest_pause": 0.01}, {"tries": 0}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        retry_storm(SERVER, **bad)


def test_an_endless_storm_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MOST_REQUESTS", 500)
    with pytest.raises(ValueError, match="passes 500 requests"):
        retry_storm(ONE_EVER, "no backoff")
