"""Running a playground's traffic through its rule, and noting what the scene must show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratelimit_lab.algorithms import Rule
from ratelimit_lab.algorithms.units import SECOND, microseconds
from ratelimit_lab.simulation.measures import in_window
from ratelimit_lab.simulation.simulate import Replay
from ratelimit_lab.views.mechanism import Demand, Mechanism, Times
from ratelimit_lab.views.player import Picture, Total

MOST_DRAWN = 600  # of each verdict; past this, requests are all decided and counted, but drawn in part
EVEN_READINGS = 200


@dataclass
class Run:
    """What goals look at."""

    rule: Any
    traffic: str
    load: int
    times: Times
    outcomes: NDArray[np.float64]  # as Replay gives them
    highest_level: float = 0

    @property
    def admitted(self) -> int:
        """Delayed requests included."""
        return int((self.outcomes >= 0).sum())

    @property
    def refused(self) -> int:
        return len(self.outcomes) - self.admitted

    @property
    def longest_delay(self) -> float:
        return float(self.outcomes.max(initial=0)) / SECOND

    def offered_peak(self, window: float) -> int:
        """The most requests that arrived in any `window` seconds."""
        return int(in_window(self.times, microseconds("window", window)).max(initial=0))

    def peak(self, window: float) -> int:
        """The most requests that reached the service in any `window` seconds."""
        starts = np.sort((self.times + self.outcomes)[self.outcomes >= 0].astype(np.int64))
        return int(in_window(starts, microseconds("window", window)).max(initial=0))


def record(mechanism: Mechanism, rule: Rule[Any], demand: Demand, traffic: str, load: int) -> Picture:
    told = _thinned(np.arange(len(demand.times)))
    outcomes, gauges, findings = _replay(mechanism, rule, demand, told)
    run = Run(rule, traffic, load, demand.times, outcomes, gauges["level"].max())
    seconds = (demand.times - demand.start) / SECOND
    duration = (demand.end - demand.start) / SECOND
    kinds = {"admitted": outcomes == 0, "delayed": outcomes > 0, "refused": outcomes < 0}
    if not rule.queues:
        del kinds["delayed"]
    requests, totals = {}, []
    for kind, chosen in kinds.items():
        all_of_kind = np.flatnonzero(chosen)
        ranks = _thinned(np.arange(len(all_of_kind)))
        drawn = all_of_kind[ranks]
        requests[kind] = {"time": seconds[drawn]}
        if kind == "delayed":
            requests[kind]["start"] = seconds[drawn] + outcomes[drawn] / SECOND
        label = "admitted at once" if kind == "admitted" and rule.queues else kind
        totals.append(Total(label, seconds[drawn], ranks + 1 if len(ranks) < len(all_of_kind) else None, kind))
    admitted = Demand(demand.times[outcomes >= 0], demand.costs[outcomes >= 0], demand.start, demand.end)
    scenery = mechanism.scenery(rule) | mechanism.landmarks(rule, admitted)
    return Picture(
        scenery | {"duration": duration, "requests": requests, "gauges": gauges},
        duration,
        [
            (time, _caption(time, outcome, finding))
            for time, outcome, finding in zip(seconds[told].tolist(), outcomes[told].tolist(), findings)
        ],
        totals,
        summary=_summary(run, thinned=len(told) < len(seconds)),
        code=mechanism.code(rule),
        poster=_poster(seconds[kinds["refused"]], duration),
        result=run,
    )


def _replay(
    mechanism: Mechanism, rule: Rule[Any], demand: Demand, told: NDArray[np.int64]
) -> tuple[NDArray[np.float64], dict[str, Any], Sequence[str]]:
    """Decide every request, stopping to explain each one in `told`, and to read the gauges where they may turn."""
    times, costs = demand.times.tolist(), demand.costs.tolist()
    replay = Replay(rule, start=demand.start)
    outcomes: list[float] = []
    readings: list[tuple[float, ...]] = []
    findings = []

    def state_after(count: int) -> Any:
        outcomes.extend(replay.run(times[len(outcomes) : count], repeat(None), costs[len(outcomes) : count]))
        return replay.states.by_key.get(None)

    def read(state: Any, now: int) -> None:
        readings.append((now - demand.start, *mechanism.gauges(rule, state, now)))

    kept, settled = None, 0  # the key's state, which is right for this many requests
    for now, before, is_request in _stops(mechanism, rule, demand, told):
        if before > settled:
            kept, settled = state_after(before), before
        state = rule.fresh(demand.start if rule.starts_with_limiter else now) if kept is None else kept
        read(state, now)
        if is_request:
            cost, settled = costs[before], before + 1
            findings.append(mechanism.explain(rule, state, now, cost))
            # A refusal changes nothing, so it can be decided later, with the others.
            if kept is None or (cost <= rule.max_cost and not rule.wait(state, now, cost)):
                read(kept := state_after(settled), now)
    state_after(len(times))
    table = _corners(np.array(readings, np.float64))
    gauges = dict(zip(mechanism.gauge_names, table[:, 1:].round(3).T), time=table[:, 0] / SECOND)
    return np.array(outcomes, np.float64), gauges, findings


def _stops(
    mechanism: Mechanism, rule: Rule[Any], demand: Demand, told: NDArray[np.int64]
) -> Iterator[tuple[int, int, bool]]:
    """In order: when to stop, how many requests have come before, and whether the stop is for the next request."""
    jumps = _thinned(mechanism.jumps(rule, demand))
    probes = np.concatenate(
        [np.linspace(demand.start, demand.end, EVEN_READINGS + 1, dtype=np.int64), jumps - 1, jumps]
    )
    probes = probes[(probes >= demand.start) & (probes <= demand.end)]
    when = np.append(probes, demand.times[told])
    before = np.append(demand.times.searchsorted(probes, side="right"), told)
    order = np.lexsort((before, when))
    return zip(when[order].tolist(), before[order].tolist(), (order >= len(probes)).tolist())


def _corners(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of rows that start with a time, those that do not lie on the straight line between their neighbours."""
    table = np.delete(table, np.flatnonzero((table[1:] == table[:-1]).all(axis=1)), axis=0)
    steps = np.diff(table, axis=0)
    before, after = steps[:-1], steps[1:]
    bends = np.abs(before[:, 1:] * after[:, :1] - after[:, 1:] * before[:, :1]) > 1e-9 * (before + after)[:, :1]
    return np.delete(table, 1 + np.flatnonzero(~bends.any(axis=1)), axis=0)


def _thinned(values: NDArray[np.int64]) -> NDArray[np.int64]:
    if len(values) <= MOST_DRAWN:
        return values
    return values[np.linspace(0, len(values) - 1, MOST_DRAWN).round().astype(np.int64)]


def _caption(time: float, outcome: float, finding: str) -> str:
    if outcome == 0:
        return f"● Admitted at {time:.2f} s: {finding}."
    if outcome > 0:
        return f"◆ Delayed at {time:.2f} s: {finding}. It starts in {_seconds(outcome)}."
    advice = "It can never fit" if outcome == -np.inf else f"Retry in {_seconds(-outcome)}"
    return f"✕ Refused at {time:.2f} s: {finding}. {advice}."


def _seconds(microseconds: float) -> str:
    return f"{microseconds / SECOND:.2f} s" if microseconds >= 10_000 else f"{microseconds / 1000:g} ms"


def _summary(run: Run, thinned: bool) -> str:
    if not len(run.times):
        return "No traffic: send some."
    window = getattr(run.rule, "window", 1)
    parts = [f"Whole run: {run.admitted:,} of {len(run.times):,} get through"]
    parts.append(f"at most {run.peak(window):,} in any {window:g} s")
    if run.longest_delay:
        parts.append(f"longest delay {run.longest_delay:.3g} s")
    return ", ".join(parts) + (" (a sample is drawn)" if thinned else "")


def _poster(refusals: NDArray[np.float64], duration: float) -> float | None:
    """Just after a refusal in the second half, when there is most to see."""
    late = refusals[refusals > duration / 2]
    return min(duration, float(late[0]) + 0.15) if len(late) else None
