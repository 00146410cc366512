"""A log replayed through a token bucket for each client, at many rates and capacities."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratelimit_lab.algorithms import TokenBucket
from ratelimit_lab.algorithms.units import SECOND, ratio, whole
from ratelimit_lab.simulation.arrivals import Arrivals
from ratelimit_lab.simulation.by_client import ByClient, Rows

Number = TypeVar("Number", int, float)

STEPS = 10
ROUND_NUMBERS = sorted({round(lead * 10**power) for lead in (1, 1.5, 2, 3, 5, 7) for power in range(21)})
ROUND_RATES = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, *ROUND_NUMBERS]  # nginx can store each of these exactly


@dataclass(frozen=True, eq=False)
class Sweep:
    """`table` has a row for each setting: rate, capacity, requests `refused` and clients `affected`."""

    traffic: ByClient
    table: pd.DataFrame

    def meeting(self, clients: float | None = None, requests: float | None = None) -> pd.DataFrame:
        """The settings that affect under a share of the `clients` and refuse under a share of the `requests`.

        A share of 0.001 is 0.1%, and 0 asks for no refusals at all.
        """
        if clients is None and requests is None:
            raise ValueError("give a target, such as clients=0.001 for 'affects under 0.1% of clients'")
        table = self.table
        for name, share, column, total in (
            ("clients", clients, "affected", len(self.traffic.names)),
            ("requests", requests, "refused", len(self.traffic)),
        ):
            if share is None:
                continue
            if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= share <= 1:
                raise ValueError(f"{name} must be a share from 0 to 1, such as 0.001 for 0.1%, not {share!r}")
            table = table[(table[column] / total < share) | (table[column] == 0)]
        return table

    def tightest(self, clients: float | None = None, requests: float | None = None, over: float = 60) -> TokenBucket:
        """Of the settings `meeting` the target, the one that lets a greedy client take least in `over` seconds."""
        table = self.meeting(clients, requests)
        if table.empty:
            raise ValueError("no setting in this sweep meets the target: sweep higher rates or capacities")
        seconds = ratio("over", over)
        _, rate, capacity = min(
            (capacity + ratio("rate", rate) * seconds, rate, capacity)
            for rate, capacity in zip(table["rate"].tolist(), table["capacity"].tolist())
        )
        return bucket(rate, capacity)

    def affected(self, rule: TokenBucket) -> pd.DataFrame:
        """The clients that `rule` refuses at least once, most refused first. It need not be in the table."""
        traffic = self.traffic
        clients = pd.DataFrame(
            {
                "requests": traffic.requests,
                "refused": traffic.per_client(self.refused(rule)),
                "busiest second": traffic.peaks(1),
                "busiest minute": traffic.peaks(60),
            },
            index=traffic.names,
        )
        refused = clients[clients["refused"] > 0].sort_values("refused", ascending=False, kind="stable")
        return refused.rename_axis(columns="client")

    def refused(self, rule: TokenBucket) -> Rows:
        """The rows of `traffic` that `rule` refuses."""
        if not isinstance(rule, TokenBucket) or rule.initial not in (None, rule.capacity):
            raise TypeError(f"rule must be a TokenBucket that starts full, not {rule!r}; simulate() takes any rule")
        return _refused(self.traffic, rule, _worst_backlog(self.traffic, float(rule.rate / rule.per)))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.table)} settings over {len(self.traffic):,} requests>"


def sweep(
    log: Arrivals,
    rates: Iterable[float] | None = None,
    capacities: Iterable[int] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Sweep:
    """Replay `log` at each rate (a second) and capacity: by default ten of each, chosen to suit the log.

    `progress` is called with the share done, up to 1.
    """
    traffic = ByClient(log)
    rates = _rates(traffic) if rates is None else _steps("rates", {float(ratio("rate", rate)) for rate in rates})
    if capacities is None:
        capacities = _capacities(traffic, rates[-1])
    capacities = _steps("capacities", {whole("capacity", capacity) for capacity in capacities})
    results = []
    for rate in rates:
        worst = _worst_backlog(traffic, rate)
        for capacity in capacities:
            refused = _refused(traffic, TokenBucket(rate, capacity), worst)
            results.append((rate, capacity, len(refused), np.count_nonzero(traffic.per_client(refused))))
            if progress:
                progress(len(results) / (len(rates) * len(capacities)))
    return Sweep(traffic, pd.DataFrame(results, columns=["rate", "capacity", "refused", "affected"]))


def bucket(rate: float, capacity: int) -> TokenBucket:
    """The rule for a row of the table, with a whole rate written as 3, not 3.0."""
    return TokenBucket(int(rate) if rate % 1 == 0 else rate, capacity)


def _worst_backlog(traffic: ByClient, rate: float) -> NDArray[np.float64]:
    """A client that has caught up with the rate has a full bucket, so its history splits into spells that
    stand alone. For each row, this is the largest backlog in its spell.
    """
    backlog, caught_up = traffic.backlog(rate)
    starts = np.flatnonzero(caught_up)
    return np.repeat(np.maximum.reduceat(backlog, starts), np.diff(starts, append=len(traffic)))


def _refused(traffic: ByClient, rule: TokenBucket, worst_backlog: NDArray[np.float64]) -> Rows:
    """Replay only the rows whose verdicts are in doubt."""
    at_risk = worst_backlog > rule.capacity  # refusals only shrink a backlog, so a spell that fits has none
    # No bucket admits more than its capacity in one instant, and a refusal changes nothing after it.
    hopeless = np.zeros_like(at_risk) if traffic.has_costs else traffic.ties_before >= rule.capacity
    return np.append(np.flatnonzero(hopeless), traffic.refused(rule, np.flatnonzero(at_risk & ~hopeless)))


def _rates(traffic: ByClient) -> list[float]:
    """From below a typical client's pace to the pace of the busiest client's busiest minute."""
    paces = traffic.peaks(60) / 60
    average = traffic.costs.sum() / max(np.ptp(traffic.times) / SECOND, 60)
    return _spread(ROUND_RATES, min(np.median(paces) / 2, average), paces.max())


def _capacities(traffic: ByClient, top_rate: float) -> list[int]:
    """From one dear request to more than anyone needs at the top rate, so that some setting refuses nobody."""
    backlog, _ = traffic.backlog(top_rate)
    plenty = max(2 * backlog.max(), np.median(traffic.peaks(60)))
    return _spread(ROUND_NUMBERS, float(np.quantile(traffic.costs, 0.99)), plenty)


def _spread(ladder: list[Number], low: float, high: float) -> list[Number]:
    first, last = np.searchsorted(ladder, [low, high])
    return [ladder[round(place)] for place in np.linspace(first, max(last, first + STEPS - 1), STEPS)]


def _steps(name: str, values: set[Number]) -> list[Number]:
    if not values:
        raise ValueError(f"{name} must have at least one value")
    return sorted(values)
