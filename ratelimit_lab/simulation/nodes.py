"""One client's traffic, spread over several nodes that try to enforce one limit."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd

from ratelimit_lab.algorithms import SlidingCounter
from ratelimit_lab.algorithms.sliding_counter import Counts
from ratelimit_lab.algorithms.units import SECOND, ceil_div, microseconds, whole
from ratelimit_lab.simulation import checks
from ratelimit_lab.simulation.arrivals import Arrivals, read_arrivals
from ratelimit_lab.simulation.sync import MemoryTotals, SyncedNode, check_counter

STRATEGIES = ("local", "split", "central", "sync")
ON_OUTAGE = ("allow", "refuse", "split")
MOST_NODES, MOST_SYNCS = 1_000, 5_000_000
SAMPLES = 300  # how many times in a run every node's count is noted

SYNC, REQUEST, SAMPLE = range(3)  # the order of events in the same microsecond


@dataclass(frozen=True, repr=False, eq=False)
class NodesRun:
    """What happened. The true count is that of one SlidingCounter which saw every admitted request."""

    rule: SlidingCounter
    limits: list[int]  # the limit that each node holds its own count to
    outage_limits: list[int]  # the same, while the store is down
    requests: pd.DataFrame  # time, node, cost, allowed; then the node's count and the true one, as it decided
    trips: pd.DataFrame  # time, node, answered: each attempt to reach the store
    counts: pd.DataFrame  # by time: "true", then what each node believes
    peak: int  # the highest true count

    @property
    def admitted(self) -> int:
        return int(self.requests["allowed"].sum())

    @property
    def round_trips(self) -> int:
        return len(self.trips)

    @property
    def overshoot(self) -> float:
        """How far the peak passed the limit, as a share of the limit."""
        return max(0.0, self.peak / self.rule.limit - 1)

    def __repr__(self) -> str:
        return (
            f"{self.admitted:,} of {len(self.requests):,} admitted, "
            f"peak {self.peak:,} against a limit of {self.rule.limit:,}, {self.round_trips:,} round trips"
        )


class _Count:
    """A SlidingCounter with its state, and a limit that may be 0."""

    def __init__(self, rule: SlidingCounter, limit: int, start: int) -> None:
        self.rule, self.limit = SlidingCounter(max(limit, 1), rule.window), limit
        self.state = rule.fresh(start)

    def allow(self, now: int, cost: int) -> bool:
        if cost > self.limit or self.rule.wait(self.state, now, cost):
            return False
        self.state = self.rule.take(self.state, now, cost)
        return True


def simulate_nodes(
    rule: SlidingCounter,
    arrivals: Arrivals,
    nodes: int = 4,
    strategy: str = "sync",
    *,
    sync_every: float = 1,
    skew: float = 0,
    outage: checks.Span | None = None,
    on_outage: str = "split",
    seed: int = 0,
) -> NodesRun:
    """Send each arrival to one of `nodes` at random, and decide it by `strategy`.

    "local": each node allows the whole limit. "split": each allows its share.
    "central": every request asks one store, and during an `outage` gets `on_outage`.
    "sync": each node decides alone, and swaps counts with the store each `sync_every` seconds.

    A share `skew` of the requests goes straight to node 0, and the rest to any node.
    """
    check_counter(rule)
    if (nodes := whole("nodes", nodes)) > MOST_NODES:
        raise ValueError(f"nodes must be at most {MOST_NODES:,}, not {nodes:,}")
    checks.one_of("strategy", strategy, STRATEGIES)
    checks.one_of("on_outage", on_outage, ON_OUTAGE)
    down_from, down_until = checks.span("outage", outage)
    interval = microseconds("sync_every", sync_every)
    frame, times = read_arrivals(arrivals)
    if (keys := frame["key"].nunique()) > 1:
        raise ValueError(f"arrivals must be one client's, but these have {keys} keys: run each key separately")
    routes = _route(len(times), nodes, checks.share("skew", skew), seed)
    start, end = (int(times[0]) // SECOND * SECOND, (int(times[-1]) // SECOND + 1) * SECOND) if len(times) else (0, 0)

    shares = [len(range(node, rule.limit, nodes)) for node in range(nodes)]
    limits = shares if strategy == "split" else [rule.limit] * nodes
    alone = [_Count(rule, limit, start) for limit in (limits if strategy == "local" else shares)]
    central, store = _Count(rule, rule.limit, start), MemoryTotals()
    synced = [SyncedNode(rule, store) for _ in range(nodes)]

    def belief(node: int, now: int, up: bool) -> int:
        if strategy == "sync":
            return _estimate(rule, synced[node].view(now), now)
        asks_store = strategy == "central" and (up or on_outage != "split")
        return _estimate(rule, (central if asks_store else alone[node]).state, now)

    def allow(node: int, now: int, cost: int, up: bool) -> bool:
        if strategy == "sync":
            return synced[node].allow(now / SECOND, cost)
        if strategy == "central" and up:
            return central.allow(now, cost)
        if strategy == "central" and on_outage != "split":
            return on_outage == "allow"
        return alone[node].allow(now, cost)

    events = heapq.merge(
        _syncs(start, end, interval, nodes) if strategy == "sync" else (),
        zip(times.tolist(), repeat(REQUEST), routes, frame["cost"].tolist()),
        ((start + (end - start) * sample // SAMPLES, SAMPLE, 0, 0) for sample in range(SAMPLES + 1)),
    )
    true, peak = rule.fresh(start), 0
    requests, trips, counts = [], [], []
    for now, kind, node, cost in events:
        seconds = now / SECOND
        up = not down_from <= seconds < down_until
        if kind == SAMPLE:
            counts.append([seconds, _estimate(rule, true, now), *(belief(each, now, up) for each in range(nodes))])
            continue
        if kind == SYNC or strategy == "central":
            trips.append((seconds, node, up))
        if kind == SYNC and up:
            synced[node].sync(seconds)
        if kind == REQUEST:
            count, allowed = belief(node, now, up), allow(node, now, cost, up)
            requests.append((seconds, node, cost, allowed, count, _estimate(rule, true, now)))
            if allowed:
                true = rule.take(true, now, cost)
                peak = max(peak, _estimate(rule, true, now))
    return NodesRun(
        rule,
        limits,
        shares if (strategy, on_outage) == ("central", "split") else limits,
        pd.DataFrame(requests, columns=["time", "node", "cost", "allowed", "count", "true"]),
        pd.DataFrame(trips, columns=["time", "node", "answered"]),
        pd.DataFrame(np.array(counts), columns=["time", "true", *range(nodes)]).set_index("time"),
        peak,
    )


def _estimate(rule: SlidingCounter, state: Counts, now: int) -> int:
    """The counter's estimate, rounded up. Past the limit, `remaining` is negative."""
    return rule.limit - rule.remaining(state, now)


def _route(requests: int, nodes: int, skew: float, seed: int) -> list[int]:
    pinned, anywhere = np.random.default_rng(whole("seed", seed, least=0)).random((2, requests))
    routes: list[int] = np.where(pinned < skew, 0, (anywhere * nodes).astype(int)).tolist()
    return routes


def _syncs(start: int, end: int, interval: int, nodes: int) -> Iterator[tuple[int, int, int, int]]:
    """The nodes take turns, evenly spread over each interval."""
    if (count := ceil_div((end - start) * nodes, interval)) > MOST_SYNCS:
        raise ValueError(f"that is {count:,} syncs and the most is {MOST_SYNCS:,}: raise sync_every, or send less")
    return ((start + turn * interval // nodes, SYNC, turn % nodes, 0) for turn in range(count))
