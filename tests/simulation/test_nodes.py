import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratelimit_lab import SlidingCounter, TokenBucket, simulate, traffic
from ratelimit_lab.simulation.nodes import STRATEGIES, simulate_nodes

RULE = SlidingCounter(100, 10)
GREEDY = traffic.poisson(60, 30)


def verdicts(run):
    return run.requests["allowed"].tolist()


@pytest.mark.parametrize(("strategy", "nodes"), [*((each, 1) for each in STRATEGIES), ("central", 7)])
@pytest.mark.parametrize("offset", [0, -17, 1_800_000_003])
def test_one_count_decides_as_the_core_does(strategy, nodes, offset):
    arrivals = GREEDY.assign(time=GREEDY["time"] + offset, cost=np.resize([1, 3, 1, 101], len(GREEDY)))
    run = simulate_nodes(RULE, arrivals, nodes, strategy)
    assert verdicts(run) == simulate(RULE, arrivals)["allowed"].tolist()
    assert (run.peak, run.overshoot) == (100, 0)


def test_syncing_between_every_two_requests_is_exact():
    arrivals = traffic.steady(20, 25)
    assert verdicts(simulate_nodes(RULE, arrivals, sync_every=0.02)) == simulate(RULE, arrivals)["allowed"].tolist()


def test_local_limits_multiply_and_so_do_nodes_that_cannot_sync():
    local = simulate_nodes(RULE, GREEDY, 4, "local")
    assert local.requests.query("time < 10")["allowed"].sum() == local.peak == 400
    assert (local.overshoot, local.round_trips) == (3, 0)
    assert verdicts(simulate_nodes(RULE, GREEDY, 4, "sync", outage=(0, 30))) == verdicts(local)


@pytest.mark.parametrize("nodes", [3, 4, 130])
def test_split_shares_add_up_to_the_limit(nodes):
    assert simulate_nodes(RULE, [0] * 3000, nodes, "split").admitted == 100


def test_skew_starves_a_split_limit():
    assert simulate_nodes(RULE, [0] * 100, 4, "split", skew=1).admitted == 25
    assert (simulate_nodes(RULE, GREEDY, 4, skew=0.6).requests["node"] == 0).mean() == pytest.approx(0.7, abs=0.03)


def test_round_trips():
    assert simulate_nodes(RULE, GREEDY, 4, "central").round_trips == len(GREEDY)
    assert simulate_nodes(RULE, GREEDY, 4, "sync", sync_every=0.5).round_trips == 4 * 30 * 2


@settings(max_examples=25)
@given(st.integers(1, 8), st.sampled_from([0.05, 0.3, 1, 4]), st.floats(0, 1), st.integers(0, 99))
def test_overshoot_is_at_most_two_intervals_of_traffic(nodes, interval, skew, seed):
    run = simulate_nodes(RULE, traffic.steady(40, 22), nodes, sync_every=interval, skew=skew, seed=seed)
    assert run.peak <= min(100 + 2 * interval * 40 + 1, 100 * nodes)
    assert run.counts.drop(columns="true").le(run.counts["true"], axis=0).all(axis=None)


def test_the_peak_agrees_with_the_formula():
    run = simulate_nodes(RULE, GREEDY, sync_every=2)
    times = run.requests.query("allowed")["time"].to_numpy()
    windows = times // 10
    counts = [
        (windows == w - 1).sum() * (1 - t % 10 / 10) + (windows[: n + 1] == w).sum()
        for n, (t, w) in enumerate(zip(times, windows))
    ]
    assert run.peak == np.ceil(max(counts)) > 100


@pytest.mark.parametrize(("on_outage", "admitted"), [("allow", 400), ("refuse", 0), ("split", 100)])
def test_an_outage_of_the_central_store(on_outage, admitted):
    run = simulate_nodes(RULE, [0] * 50 + [1] * 400 + [2] * 400, 4, "central", outage=(1, 2), on_outage=on_outage)
    assert run.requests.groupby("time")["allowed"].sum().tolist() == [50, admitted, 50]
    assert (~run.trips["answered"]).sum() == 400
    assert run.outage_limits == [25 if on_outage == "split" else 100] * 4


def test_views_meet_again_after_an_outage():
    counts = simulate_nodes(RULE, [*np.linspace(0, 5, 300), 9], outage=(0, 6)).counts
    assert counts.loc[5.5:5.9, 0].max() <= 100
    assert (counts.loc[8:8.9] == 300).all(axis=None)


def test_each_request_has_the_counts_that_it_met():
    requests = simulate_nodes(RULE, [0] * 60, 2, "split").requests
    assert requests["true"].tolist() == (requests["allowed"].cumsum() - requests["allowed"]).tolist()
    assert requests["count"].tolist() == requests.groupby("node").cumcount().clip(upper=50).tolist()


def test_no_traffic():
    assert repr(simulate_nodes(RULE, [])) == "0 of 0 admitted, peak 0 against a limit of 100, 0 round trips"


@pytest.mark.parametrize(
    ("bad", "name"),
    [
        ({"rule": TokenBucket(1, 1)}, "rule"),
        ({"nodes": 0}, "nodes"),
        ({"nodes": 10**9}, "nodes"),
        ({"strategy": "kong"}, "strategy"),
        ({"sync_every": 0}, "sync_every"),
        ({"arrivals": [0, 1e9]}, "sync_every"),
        ({"skew": float("nan")}, "skew"),
        ({"skew": "a lot"}, "skew"),
        ({"outage": 5}, "outage"),
        ({"outage": (5, 1)}, "outage"),
        ({"on_outage": None}, "on_outage"),
        ({"arrivals": pd.DataFrame({"time": [0, 1], "key": ["a", "b"]})}, "one client"),
        ({"arrivals": pd.DataFrame({"time": [0, 1], "key": ["a\0b", "a\0c"]})}, "one client"),
    ],
)
def test_bad_settings_are_named(bad, name):
    with pytest.raises((TypeError, ValueError), match=name):
        simulate_nodes(**{"rule": RULE, "arrivals": [0]} | bad)
