"""Sliders and pickers, each with its label above it."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import traitlets


# An echo only keeps a second browser tab in step, and would hold up each new picture.
class WholeSlider(widgets.IntSlider):
    value = traitlets.CInt().tag(sync=True, echo_update=False)


class DecimalSlider(widgets.FloatSlider):
    value = traitlets.CFloat().tag(sync=True, echo_update=False)


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """Put the unit in the label, as in "Rate (tokens/s)". Whole numbers throughout make it give ints."""
    if all(isinstance(number, int) for number in (value, low, high, step)):
        return WholeSlider(value, low, high, step, description=label)
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return DecimalSlider(value, min=low, max=high, step=step, description=label, readout_format=f".{decimals}f")


def picker(label: str, options: Sequence[Any], value: Any = None) -> widgets.Widget:
    """`options` are texts, or (text, value) pairs."""
    chosen = {} if value is None else {"value": value}
    return widgets.Dropdown(options=options, description=label, **chosen)
