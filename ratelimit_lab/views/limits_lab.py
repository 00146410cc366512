"""A sweep as a pair of heatmaps, with sliders to move about them."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

from ratelimit_lab.algorithms import TokenBucket
from ratelimit_lab.simulation.sweep import Sweep, bucket
from ratelimit_lab.views.controls import picker
from ratelimit_lab.views.lab import Goal, Lab
from ratelimit_lab.views.player import Picture

TARGETS = {
    "under 10% of clients": {"clients": 0.1},
    "under 1% of clients": {"clients": 0.01},
    "under 0.1% of clients": {"clients": 0.001},
    "under 1% of requests": {"requests": 0.01},
    "under 0.1% of requests": {"requests": 0.001},
    "nobody": {"clients": 0.0},
}
CLIENTS_SHOWN = 5
QUICK = 100_000  # requests; a longer log is replayed when a slider is let go, not while it moves

OFFICE, SCRAPER = "192.0.2.10", "203.0.113.66"
SHOP_GOALS = [
    Goal(
        "Keep the rate at 0.2 or less, and still affect fewer than 30 clients.",
        lambda seen: seen["rate"] <= 0.2 and len(seen["refused"]) < 30,
        {"rate": 0.2, "capacity": 20},
        "A shopper needs room for one page and its pictures, and hardly any rate.",
    ),
    Goal(
        f"Refuse over half of {SCRAPER}'s 7,500 requests, and none from {OFFICE}.",
        lambda seen: seen["refused"].get(SCRAPER, 0) > 3750 and OFFICE not in seen["refused"],
        {"rate": 3, "capacity": 30},
        "The capacity lets a rush through, and the rate catches a client that never lets up.",
    ),
]


class LimitsLab(Lab):
    """Who is refused at each setting of a sweep."""

    def __init__(self, results: Sweep, goals: Sequence[Goal] = ()) -> None:
        self.results = results
        self._rates, self._capacities = (results.table[name].unique().tolist() for name in ("rate", "capacity"))
        self._maps = [
            self._heatmap(f"Clients affected, of {len(results.traffic.names):,}", "affected"),
            self._heatmap(f"Requests refused, of {len(results.traffic):,}", "refused"),
        ]
        target = "under 0.1% of clients" if len(results.traffic.names) > 1 else "under 0.1% of requests"
        controls = {
            "rate": self._slider("Rate (tokens/s)", self._rates),
            "capacity": self._slider("Capacity (tokens)", self._capacities),
            "target": picker("Target: affect", list(TARGETS), target),
        }
        super().__init__("Who would be refused?", controls, self._picture, "limits", goals)

    @property
    def rule(self) -> TokenBucket:
        return bucket(self.controls["rate"].value, self.controls["capacity"].value)

    def tightest(self) -> TokenBucket | None:
        target = TARGETS[self.controls["target"].value]
        return None if self.results.meeting(**target).empty else self.results.tightest(**target)

    def _slider(self, label: str, values: list[Any]) -> widgets.Widget:
        return widgets.SelectionSlider(
            options=[(f"{value:,.12g}", value) for value in values],
            index=len(values) // 3,
            description=label,
            continuous_update=len(self.results.traffic) <= QUICK,
        )

    def _grid(self, values: Any) -> Any:
        return np.reshape(values, (len(self._rates), len(self._capacities)))

    def _heatmap(self, title: str, column: str) -> dict[str, Any]:
        counts = self.results.table[column].to_numpy()
        # Clients run from thousands to a handful, and the handful is the interesting part.
        heat = np.log1p(counts) if column == "affected" else np.sqrt(counts)
        labels = [short(count) for count in counts]
        return {"title": title, "heat": self._grid(heat / (heat.max() or 1)).round(2), "labels": self._grid(labels)}

    def _place(self, rule: TokenBucket) -> list[int]:
        return [self._rates.index(rule.rate), self._capacities.index(rule.capacity)]

    def _picture(self, rate: float, capacity: int, target: str) -> Picture:
        results, traffic, rule, tightest = self.results, self.results.traffic, self.rule, self.tightest()
        refusals = traffic.per_client(results.refused(rule))
        affected = np.flatnonzero(refusals)
        most = affected[np.argsort(-refusals[affected], kind="stable")[:CLIENTS_SHOWN]].tolist()
        data = {
            "rates": [short(rate) for rate in self._rates],
            "capacities": [short(capacity) for capacity in self._capacities],
            "maps": self._maps,
            "meets": self._grid(results.table.index.isin(results.meeting(**TARGETS[target]).index)),
            "chosen": self._place(rule),
            "tightest": tightest and self._place(tightest),
            "clients": [
                {"name": str(traffic.names[at])[:80], "refused": refusals[at], "requests": traffic.requests[at]}
                for at in most
            ],
        }
        summary = (
            f"Yours affects {len(affected):,} of the clients ({100 * len(affected) / len(traffic.names):.3g}%) "
            f"and refuses {refusals.sum():,} of the requests ({100 * refusals.sum() / len(traffic):.3g}%). "
        ) + (f"The tightest for the target is {tightest!r}." if tightest else "No setting here meets the target.")
        if 0 < TARGETS[target].get("clients", 0) * len(traffic.names) <= 1:
            summary += " With so few clients, this target spares even the greediest: try a looser one."
        refused = dict(zip(traffic.names[affected].tolist(), refusals[affected].tolist()))
        return Picture(data, summary=summary, result={"rate": rate, "refused": refused})


def short(value: float) -> str:
    """Four characters or so, to fit a cell: 0.15, 865, 3k, 1.5k, 36k."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return f"{round(value / size, 1 if value < 10 * size else 0):g}{suffix}"
    return f"{value:.3g}"
