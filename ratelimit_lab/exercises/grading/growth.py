"""Holding an answer to its stated time and memory. Steps and bytes are counted, so a busy machine changes nothing."""

import builtins
import gc
import math
import sys
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any, Literal

from ratelimit_lab.exercises.cases import Call, Case
from ratelimit_lab.exercises.grading.driver import Driver
from ratelimit_lab.exercises.grading.faults import Fault, guarded
from ratelimit_lab.exercises.result import Finding, Result, Status

Start = Callable[[Case], Driver]

FEW, MANY = 80, 800  # calls, when counting steps
MEMORY_RUNS = (3000, 36_000)  # an answer that tidies up seldom gets the longer run in which to show it
POINTER = 8  # bytes


@dataclass(frozen=True)
class Bound:
    """A promise in the statement. `load(n)` is about `n` calls that would break it if anything could."""

    of: Literal["time", "memory"]
    promise: str
    load: Callable[[int], Case]
    mistake: str | None = None

    def enforce(self, start: Start) -> None:
        if table := (_growing_time if self.of == "time" else _growing_memory)(start, self.load):
            trouble = "each call gets slower" if self.of == "time" else "memory keeps growing"
            headline = f"Every verdict is right, but {trouble}."
            raise Finding(Result(Status.WRONG, headline, self.promise, self.mistake, table=table))


def _growing_time(start: Start, load: Callable[[int], Case]) -> tuple[tuple[str, ...], ...]:
    few, many = load(FEW), load(MANY)
    for counted, measure in ("Steps", _steps), ("Items copied", _copies), ("Items compared", _comparisons):
        each = measure(start(few), few, math.inf) / len(few.calls)
        allowed = 2.5 * each + 10  # room for a logarithm, and for a sweep now and then
        if measure(start(many), many, allowed * len(many.calls)) > allowed * len(many.calls):
            rows = ("light", f"{each:,.0f}"), (f"{MANY // FEW} times that", f"over {allowed:,.0f}")
            return ("Load", f"{counted} for each call"), *rows
    return ()


def _growing_memory(start: Start, load: Callable[[int], Case]) -> tuple[tuple[str, ...], ...]:
    for calls in MEMORY_RUNS:
        case = load(calls)
        third = len(case.calls) // 3
        with _tracing_memory():
            driver = start(case)
            peaks = []
            for part in (case.calls[:third], case.calls[third:]):
                for call in part:
                    guarded(driver.perform, call)
                peaks.append(tracemalloc.get_traced_memory()[1])
        if peaks[1] - peaks[0] < max(len(case.calls) * POINTER / 3, peaks[0] / 2):
            return ()
    rows = [(f"{count:,}", f"{peak / 1000:,.0f} kB") for count, peak in zip((third, len(case.calls)), peaks)]
    return ("Calls", "Memory in use"), *rows


def _steps(driver: Driver, case: Case, give_up_at: float) -> int:
    """Lines run, plus the items that built-in operations scan."""
    counter = _Counter()
    with counter.counting():
        for call in case.calls:
            guarded(driver.perform, call)
            if counter.steps > give_up_at:
                break
    return counter.steps


def _copies(driver: Driver, case: Case, give_up_at: float) -> int:
    """A slice runs no lines, but the memory that it takes for a moment gives its length away."""
    copied = 0
    with _tracing_memory():
        for call in case.calls:
            tracemalloc.reset_peak()
            guarded(driver.perform, call)
            kept, peak = tracemalloc.get_traced_memory()
            copied += (peak - kept) // POINTER
            if copied > give_up_at:
                break
    return copied


def _comparisons(driver: Driver, case: Case, give_up_at: float) -> int:
    """`in`, `index` and `remove` run no lines, but a time or a key can count the items that it is compared with."""
    compared = 0

    def counting(kind: Any) -> type:
        def equals(value: Any, other: Any) -> Any:
            nonlocal compared
            compared += 1
            return kind.__eq__(value, other)

        return type(kind.__name__, (kind,), {"__eq__": equals, "__hash__": kind.__hash__})

    kinds: dict[type, type] = {kind: counting(kind) for kind in (float, str)}
    with suppress(Fault):  # a right answer may refuse a subclass, as sys.intern does
        for call in case.calls:
            arguments = [kinds[type(value)](value) if type(value) in kinds else value for value in call.arguments]
            now = None if call.now is None else arguments.pop(0)
            guarded(driver.perform, Call(call.method, now, tuple(arguments)))
            if compared > give_up_at:
                break
    return compared


class _Counter:
    SCANNING_FUNCTIONS = ("sum", "min", "max", "sorted")
    SCANNING_METHODS = frozenset({"count", "sort", "copy", "reverse"})

    def __init__(self) -> None:
        self.steps = 0

    def on_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "call" and frame.f_globals.get("__package__") == __package__:
            return None  # the grader's own lines
        self.steps += 1
        return self.on_line

    def on_builtin(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in self.SCANNING_METHODS:
            owner = getattr(function, "__self__", None)
            self.steps += len(owner) if isinstance(owner, list | deque) else 0

    def charging(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def charged(*args: Any, **options: Any) -> Any:
            self.steps += len(args[0]) if args and isinstance(args[0], Sized) else 0
            return function(*args, **options)

        return charged

    @contextmanager
    def counting(self) -> Iterator[None]:
        originals = {name: getattr(builtins, name) for name in self.SCANNING_FUNCTIONS}
        tracer, profiler = sys.gettrace(), sys.getprofile()
        vars(builtins).update({name: self.charging(function) for name, function in originals.items()})
        sys.settrace(self.on_line)
        sys.setprofile(self.on_builtin)
        try:
            yield
        finally:
            sys.setprofile(profiler)
            sys.settrace(tracer)
            vars(builtins).update(originals)


@contextmanager
def _tracing_memory() -> Iterator[None]:
    gc.collect(0)
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()
