"""Traffic arranged client by client, so that each one's peaks and refusals are quick to find."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratelimit_lab.algorithms import Rule
from ratelimit_lab.algorithms.units import SECOND, microseconds
from ratelimit_lab.simulation.arrivals import Arrivals, read_arrivals
from ratelimit_lab.simulation.measures import in_window
from ratelimit_lab.simulation.simulate import Replay

Rows = NDArray[np.intp]

BATCH = 100_000  # requests held as Python objects at once


class ByClient:
    """Requests sorted by client and then by time. A client is a place in `names`."""

    def __init__(self, log: Arrivals) -> None:
        frame, times = read_arrivals(log)
        if frame.empty:
            raise ValueError("the log has no requests")
        clients, self.names = pd.factorize(frame["key"])
        order = clients.argsort(kind="stable")
        self.clients, self.times, self.costs = clients[order], times[order], frame["cost"].to_numpy()[order]
        self.requests = np.bincount(clients)
        self.starts = np.cumsum(self.requests) - self.requests
        self.key_columns: list[str] = getattr(log, "attrs", {}).get("columns", {}).get("key", [])  # from read_log
        self.has_costs = bool(self.costs.max() > 1)

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def ties_before(self) -> Rows:
        """For each request, how many its client had already sent in the same instant."""
        rows, first = np.arange(len(self)), self._gaps() > 0
        first[self.starts] = True
        return rows - np.maximum.accumulate(rows * first)

    def peaks(self, window: float) -> NDArray[np.int64]:
        """For each client, the most it asked for in any `window` seconds."""
        span = min(microseconds("window", window), int(np.ptp(self.times)) + 1)
        # Lay the clients end to end on one timeline, a whole window apart.
        gaps = np.minimum(self._gaps(), span)
        gaps[self.starts] = span
        if gaps.sum(dtype=float) >= 2**63:
            raise ValueError(f"a window of {window} seconds is too long for {len(self.names):,} clients")
        return np.maximum.reduceat(in_window(np.cumsum(gaps), span, self.costs), self.starts)

    def backlog(self, rate: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """How far ahead of `rate` each request would put its client if none were refused, and whether the
        client had caught up just before it. Rounding only ever overstates the backlog.
        """
        totals = np.add.reduceat(self.costs, self.starts, dtype=float)
        parts = 2.0 ** min(20, math.floor(60 - math.log2(totals @ (self.requests + 2.0))))  # so sums fit 64 bits
        costs = np.ceil(self.costs * parts).astype(np.int64)
        owed = np.add.reduceat(costs, self.starts)
        drained = self._gaps() * (rate * parts / SECOND * (1 - 1e-12))
        steps = -np.minimum(drained, owed[self.clients], out=drained).astype(np.int64)
        steps[self.starts] = -np.roll(owed, 1)  # the client before leaves nothing behind
        steps[1:] += costs[:-1]
        ahead = np.cumsum(steps, out=steps)
        ahead -= np.minimum.accumulate(ahead)
        return (ahead + costs) / parts, ahead == 0

    def refused(self, rule: Rule[Any], rows: Rows | None = None) -> Rows:
        """The rows that `rule` refuses, out of all or of those given. It must keep its state per client."""
        rows = np.arange(len(self)) if rows is None else rows
        replay, found = Replay(rule), [rows[:0]]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            outcomes = replay.run(*(column[batch].tolist() for column in (self.times, self.clients, self.costs)))
            found.append(batch[np.array(outcomes, float) < 0])
        return np.concatenate(found)

    def per_client(self, rows: Rows) -> NDArray[np.intp]:
        return np.bincount(self.clients[rows], minlength=len(self.names))

    def _gaps(self) -> NDArray[np.int64]:
        gaps = np.diff(self.times, prepend=self.times[0])
        gaps[self.starts] = 0
        return gaps


def peaks(log: Arrivals, windows: tuple[float, ...] = (1, 10, 60, 3600)) -> pd.DataFrame:
    """The most requests (or cost) in any window of each length: for everyone together, and for single clients."""
    traffic = ByClient(log)
    order = traffic.times.argsort(kind="stable")
    times, costs = traffic.times[order], traffic.costs[order]
    rows = {}
    for window in windows:
        own = traffic.peaks(window)
        rows[f"{window:g} s"] = {
            "everyone together": in_window(times, microseconds("window", window), costs).max(),
            "median client": np.quantile(own, 0.5, method="inverted_cdf"),
            "99th percentile": np.quantile(own, 0.99, method="inverted_cdf"),
            "busiest client": own.max(),
            "who that is": traffic.names[int(own.argmax())],
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(columns="most in any")
    return table if len(traffic.names) > 1 else table[["everyone together"]]
