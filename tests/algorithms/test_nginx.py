from dataclasses import astuple

import pytest

from ratelimit_lab import Limiter, NginxLimitReq, TokenBucket, simulate, traffic
from ratelimit_lab.nginx.program import check_config
from tests.nginx.installed import needs_nginx
from tests.real_programs import nginx_oracle
from tests.real_programs.scenarios import (
    nginx_answers,
    nginx_model_answers,
    nginx_requests,
    nginx_rule,
    random_nginx,
    recorded,
)

RECORDED = {scenario["name"]: scenario for scenario in recorded("nginx")}


@pytest.mark.parametrize("name", RECORDED)
def test_simulate_gives_nginxs_recorded_verdicts_and_delays(name):
    assert nginx_model_answers(RECORDED[name]) == nginx_answers(RECORDED[name])


@pytest.mark.parametrize("start", [0, 1_800_000_000], ids=["from zero", "at epoch times"])
@pytest.mark.parametrize("name", [name for name, scenario in RECORDED.items() if not scenario["limit_conn"]])
def test_limiter_gives_nginxs_recorded_verdicts_and_delays(name, start):
    requests = nginx_requests(RECORDED[name])
    limiter = Limiter(nginx_rule(RECORDED[name]), iter([start + time for time, _, _ in requests]).__next__)
    decisions = [limiter.decide(key) for _, key, _ in requests]
    assert [(decision.allowed, round(decision.delay * 1000)) for decision in decisions] == nginx_answers(RECORDED[name])


@pytest.mark.parametrize("seed", range(10))
def test_fresh_traffic_gets_the_same_answers_from_the_real_nginx(seed):
    scenario = nginx_oracle.record(random_nginx(seed, 80, limit_conn=seed >= 8))
    assert nginx_model_answers(scenario) == nginx_answers(scenario)


def test_the_known_difference_a_new_key_makes_nginx_forget_an_idle_one_up_to_a_request_early():
    alone, with_newcomer = [[0, "a", 0], [61_000, "a", 0]], [[0, "a", 0], [60_000, "b", 0], [61_000, "a", 0]]
    scenarios = [nginx_oracle.record(RECORDED["one_per_minute"] | {"inputs": each}) for each in (alone, with_newcomer)]
    assert [nginx_answers(scenario)[-1][0] for scenario in scenarios] == [False, True]
    assert [nginx_model_answers(scenario)[-1][0] for scenario in scenarios] == [False, False]


def test_per_second_it_admits_what_a_bucket_of_burst_plus_one_does():
    arrivals = traffic.poisson(12, 100).round(3)
    bucket = simulate(TokenBucket(7, 5), arrivals).allowed
    for options in ({}, {"nodelay": True}, {"delay": 2}):
        assert simulate(NginxLimitReq("7r/s", burst=4, **options), arrivals).allowed.equals(bucket)


def test_a_cost_counts_as_that_many_requests():
    limiter = Limiter(NginxLimitReq("10r/s", burst=9), clock=lambda: 0)
    decisions = [astuple(limiter.decide(cost=cost)) for cost in (8, 5, 1, 11)]
    assert decisions == [(True, 2, 0, 0), (False, 2, 0.3, 0), (True, 1, 0, 0.8), (False, 1, float("inf"), 0)]


GOOD_RATES = ["10r/s", "1r/m", "007r/s", "10"]
BAD_RATES = ["0.5r/s", "10r/h", "0r/s", "-1r/s", "r/s", "", "10R/S", "10/s", "1e3r/s", "１r/s", f"{2**63}r/s"]


@pytest.mark.parametrize("rate", GOOD_RATES)
def test_a_rate_that_nginx_takes_is_taken(rate):
    assert NginxLimitReq(rate).drain > 0
    needs_nginx()
    check_config(f"limit_req_zone $uri zone=z:1m rate={rate};")


@pytest.mark.parametrize("rate", BAD_RATES)
def test_a_rate_that_nginx_rejects_is_rejected(rate):
    with pytest.raises(ValueError, match="rate"):
        NginxLimitReq(rate)
    needs_nginx()
    with pytest.raises(ValueError, match="invalid rate"):
        check_config(f"limit_req_zone $uri zone=z:1m rate={rate};")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"rate": 10}, "text such as '10r/s'"),
        ({"rate": "10r/s; include x"}, "rate"),
        ({"rate": "10r/s\n"}, "rate"),
        ({"burst": -1}, "burst"),
        ({"burst": 1.5}, "burst"),
        ({"burst": 2**63}, "burst"),
        ({"delay": -1}, "delay"),
        ({"delay": True}, "delay"),
        ({"nodelay": "no"}, "nodelay"),
        ({"burst": 5, "nodelay": True, "delay": 2}, "not both"),
    ],
)
def test_a_bad_setting_is_named(settings, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        NginxLimitReq(**{"rate": "10r/s"} | settings)
