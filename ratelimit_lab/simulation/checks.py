"""Checks of the settings that the models share."""

import math
from collections.abc import Collection
from numbers import Real

Span = tuple[float, float]  # from and until, in seconds


def share(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value}")
    return float(value)


def span(name: str, value: Span | None) -> Span:
    """A stretch of time. None is one that never comes."""
    if value is None:
        return math.inf, math.inf
    problem = f"{name} must be (from, until) in seconds, such as (10, 30), or None, not {value!r}"
    if not isinstance(value, tuple | list) or len(value) != 2 or not all(isinstance(edge, Real) for edge in value):
        raise TypeError(problem)
    if not value[0] <= value[1]:
        raise ValueError(problem)
    return value[0], value[1]


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
