"""Plotly charts of simulations."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray
from plotly.subplots import make_subplots

from ratelimit_lab.algorithms.units import SECOND, microseconds
from ratelimit_lab.simulation.arrivals import to_microseconds
from ratelimit_lab.simulation.measures import starts, verdicts
from ratelimit_lab.views import style

MOST_POINTS = 1000  # in one trace; more slow the page down


def plot_verdicts(
    results: pd.DataFrame | Mapping[str, pd.DataFrame], window: float | None = None, limit: float | None = None
) -> go.Figure:
    """Each request's verdict over time, for one simulation or a row for each of several by name.

    With `window`, a second panel shows how much reached the service in the last `window` seconds,
    and `limit` rules a line across it.
    """
    named = {"": results} if isinstance(results, pd.DataFrame) else results
    strip_height, load_height = 24 + 54 * len(named), 190 if window else 0
    figure = style.figure(height=strip_height + load_height + 100)
    heights = [strip_height, load_height] if window else [strip_height]
    make_subplots(len(heights), shared_xaxes=True, row_heights=heights, vertical_spacing=0.04, figure=figure)
    in_legend = set()
    for row, (name, result) in enumerate(named.items()):
        origin = _origin(result)
        seconds, kinds = (to_microseconds(result["time"]) - origin) / SECOND, verdicts(result)
        for place, kind in enumerate(style.VERDICT_COLOURS):
            if len(times := _spaced(seconds[kinds == kind])):
                figure.add_trace(_marks(kind, times, row + (place - 1) * 0.24, kind not in in_legend), 1, 1)
                in_legend.add(kind)
        if window:
            figure.add_trace(_load(result, origin, window, escape(name), style.SERIES[row % len(style.SERIES)]), 2, 1)
    labels = [
        f"<span style='color:{style.SERIES[row % len(style.SERIES)]}'>{escape(name)}</span>" if window else escape(name)
        for row, name in enumerate(named)
    ]
    rows = list(range(len(named)))
    figure.update_yaxes(tickvals=rows, ticktext=labels, range=[len(named) - 0.5, -0.5], showgrid=False, row=1)
    for row in rows[1:]:
        figure.add_hline(row - 0.5, line={"color": style.GRID, "width": 1}, row=1, col=1)
    figure.update_xaxes(title="time (s)", row=len(heights))
    if window:
        figure.update_yaxes(title=f"served in the last {window:g} s", rangemode="tozero", row=2)
        if limit:
            line = {"color": style.GREY, "dash": "dash", "width": 1}
            figure.add_hline(limit, line=line, row=2, col=1, annotation_text=f"limit {limit:g}")
    return figure


def _origin(result: pd.DataFrame) -> int:
    """Seconds are plotted as they are, and datetimes from the first arrival."""
    return 0 if result.empty or result["time"].dtype.kind in "iuf" else int(to_microseconds(result["time"])[0])


def _marks(kind: str, times: NDArray[np.float64], y: float, in_legend: bool) -> go.Scatter:
    return go.Scatter(
        x=times.tolist(),
        y=[y] * len(times),
        mode="markers",
        marker={"color": style.VERDICT_COLOURS[kind], "symbol": style.VERDICT_SYMBOLS[kind], "size": 7},
        name=kind,
        legendgroup=kind,
        showlegend=in_legend,
        hovertemplate="%{x:.3f} s",
    )


def _load(result: pd.DataFrame, origin: int, window: float, name: str, colour: str) -> go.Scatter:
    times, costs = starts(result)
    changes = (
        pd.Series(np.append(costs, -costs)).groupby(np.append(times, times + microseconds("window", window))).sum()
    )
    last_event = max(to_microseconds(result["time"]).max(initial=origin), times.max(initial=origin))
    load = changes.add(pd.Series({last_event: 0}), fill_value=0).cumsum().loc[:last_event]
    if len(load) > MOST_POINTS:  # keep each stretch's peak
        load = load.loc[load.groupby(np.arange(len(load)) * MOST_POINTS // len(load)).idxmax()]
    seconds: list[Any] = ((load.index - origin) / SECOND).tolist()
    return go.Scatter(
        x=seconds[:1] + seconds,
        y=[0, *load.tolist()],
        mode="lines",
        line={"color": colour, "shape": "hv", "width": 2},
        name=name,
        showlegend=False,
        hovertemplate="%{y} at %{x:.3f} s",
    )


def _spaced(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sorted times, less those so close to another that they would hide behind it."""
    if len(times) <= MOST_POINTS:
        return times
    return times[np.unique(times.searchsorted(np.linspace(times[0], times[-1], MOST_POINTS)))]
