"""Making calls on an answer, and turning whatever happens into something to compare."""

import inspect
import io
import math
import reprlib
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from traceback import walk_tb
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, get_args, get_origin

from ratelimit_lab.exercises.cases import Call
from ratelimit_lab.exercises.grading.places import first_place
from ratelimit_lab.exercises.result import Finding, Place, Result, Shown, Status

PULSE = SimpleNamespace(call=None)  # a new object for each call in progress, for the watchdog to see
TOLERANCE = 2e-6  # an answer may count in whole microseconds


class Printed(io.StringIO):
    """Keeps the start of what an answer prints, however much that is."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 2000 - self.tell())] if self.listening else "")
        return len(text)

    listening = False


PRINTED = Printed()


class Fault(Exception):
    """A call that gave nothing to compare. `brief` stands in the table."""

    def __init__(
        self, brief: str, headline: str, detail: str = "", place: Place | None = None, mistake: str | None = None
    ):
        self.brief, self.headline, self.detail, self.place, self.mistake = brief, headline, detail, place, mistake

    def result(self) -> Result:
        return Result(Status.WRONG, self.headline, self.detail, self.mistake, place=self.place)


def guarded(function: Callable[..., Any], *args: Any) -> Any:
    """`function(*args)` under the watchdog's eye, with any exception as a Fault that points to the learner's line."""
    outer, PULSE.call = PULSE.call, object()
    try:
        return function(*args)
    except (Fault, Finding, KeyboardInterrupt):
        raise
    except BaseException as error:
        place = first_place(reversed(list(walk_tb(error.__traceback__))))
        kind = type(error).__name__
        if isinstance(error, NotImplementedError):
            unwritten = f"`{place.function}`" if place else "The answer"
            raise Finding(Result(Status.NOT_ATTEMPTED, f"{unwritten} is not written yet.")) from None
        raise Fault(kind, f"Your code raised `{kind}`.", f"`{str(error)[:300]}`" if str(error) else "", place) from None
    finally:
        PULSE.call = outer


def call_with(function: Any, name: str, *args: Any) -> Any:
    """Call the learner's function, and say so plainly if it cannot take these arguments."""
    try:
        return function(*args)
    except TypeError:
        if not callable(function):
            given = f"`{name}` must be something to call, not `{type(function).__name__}`."
            raise Fault("not callable", given, "Has an attribute taken a method's name?") from None
        signature = inspect.signature(function)
        try:
            signature.bind(*args)
        except TypeError:
            plain = ", ".join(str(p.replace(annotation=p.empty)) for p in signature.parameters.values())
            raise Fault(
                "wrong signature",
                f"`{name}` does not take the arguments in the statement.",
                f"It is called as `{spell(name, *args)}`, and yours takes `({plain})`. "
                "Names are yours to choose; the order, the defaults and a method's `self` are not.",
            ) from None
        raise


class Driver:
    """One limiter built from an answer. An exercise with an unusual interface overrides parts of it."""

    def __init__(self, answer: Any, settings: Mapping[str, Any], returns: Mapping[str, Any]) -> None:
        self.settings, self.returns = settings, returns
        self.subject = self.build(answer)

    def build(self, answer: Any) -> Any:
        return self.construct(answer, *self.settings.values())

    def perform(self, call: Call) -> Any:
        return (
            self.invoke(call.method, *call.args) if call.now is None else self.invoke(call.method, call.now, *call.args)
        )

    @staticmethod
    def label(call: Call) -> str:
        return spell(call.method, *(() if call.now is None else (call.now,)), *call.args)

    @staticmethod
    def caption(name: str, settings: Mapping[str, Any]) -> str:
        return f"{name}({', '.join(f'{key}={plain(value)}' for key, value in settings.items())})"

    @staticmethod
    def show(call: Call, outcome: Any) -> Shown:
        if isinstance(outcome, Shown):
            return outcome
        lead = outcome[0] if isinstance(outcome, tuple) and outcome else outcome
        return Shown(plain(outcome), ("admitted" if lead else "refused") if isinstance(lead, bool) else "")

    def construct(self, answer: Any, *args: Any) -> Any:
        if not callable(answer):
            advice = "Write `check(MyLimiter)`, with no brackets after the name, so that the grader can build its own."
            raise Fault(
                "not a class", f"The answer must be a class, not this `{type(answer).__name__}` object.", advice
            )
        return call_with(answer, getattr(answer, "__name__", "answer"), *args)

    def invoke(self, name: str, *args: Any) -> Any:
        function = getattr(self.subject, name, None)
        if function is None:
            if len(self.returns) > 1 or not callable(self.subject):  # a closure may stand for the only method
                raise Fault(
                    "no such method", f"Your answer has no `{name}` method.", "Check its spelling and indentation."
                )
            function = self.subject
        value = call_with(function, name, *args)
        kind = self.returns.get(name, Any)
        return value if kind is bool and type(value) is bool else returned(name, value, kind)

    def state(self) -> str:
        """The answer's own attributes, apart from its settings."""
        slots = getattr(self.subject, "__slots__", ())
        names = [*getattr(self.subject, "__dict__", ()), *([slots] if isinstance(slots, str) else slots)]
        values = {name: getattr(self.subject, name, None) for name in dict.fromkeys(names)}
        shown = [f"{name}={plain(value)}" for name, value in values.items() if name.lstrip("_") not in self.settings]
        return ", ".join(text for text in shown if "=<" not in text)


class WaitDriver(Driver):
    """For methods that return seconds to wait, or None for a refusal."""

    @staticmethod
    def show(call: Call, outcome: Any) -> Shown:
        return Shown(plain(outcome), "refused" if outcome is None else "delayed" if outcome else "admitted")


class Nothing:
    """What a method that returns nothing gives, whatever it really returned."""

    def __repr__(self) -> str:
        return ""


NOTHING = Nothing()


def returned(name: str, value: Any, kind: Any) -> Any:
    """`value` as the plain Python type `kind`, which is the solution's annotation."""
    try:
        return NOTHING if kind is NoneType else _conform(value, kind)
    except TypeError:
        advice = "Does every path end in a `return`?" if value is None else ""
        if inspect.iscoroutine(value):
            value.close()
            value, advice = Shown("a coroutine"), "Write it with `def`, not `async def`."
        text = value.text if isinstance(value, Shown) else plain(value)
        raise Fault(text, f"`{name}` must return {_in_words(kind)}, but it returned `{text}`.", advice) from None


def _conform(value: Any, kind: Any) -> Any:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if kind is Any or (kind is bool and isinstance(value, bool)):
        return value
    if kind in (int, float) and isinstance(value, int | float | Real | Decimal) and not isinstance(value, bool):
        return float(value)
    if isinstance(kind, UnionType):
        return None if value is None else _conform(value, get_args(kind)[0])
    if get_origin(kind) is tuple and isinstance(value, tuple | list) and len(value) == len(get_args(kind)):
        return tuple(map(_conform, value, get_args(kind)))
    if kind not in (bool, int, float) and isinstance(kind, type) and isinstance(value, kind):
        return value
    raise TypeError


def _in_words(kind: Any) -> str:
    if isinstance(kind, UnionType):
        return f"{_in_words(get_args(kind)[0])} or `None`"
    words = {bool: "`True` or `False`", int: "a whole number", float: "a number"}
    return words.get(kind, f"a `{inspect.formatannotation(kind)}`")


def same(expected: Any, actual: Any) -> bool:
    if isinstance(expected, Fault) or isinstance(actual, Fault):
        return type(expected) is type(actual) and expected.brief == actual.brief
    if expected == actual:
        return True
    if isinstance(expected, int | float) and isinstance(actual, int | float):
        return math.isclose(expected, actual, rel_tol=0, abs_tol=TOLERANCE)
    return type(expected) is type(actual) is tuple and len(expected) == len(actual) and all(map(same, expected, actual))


class _Plain(reprlib.Repr):
    def repr_instance(self, value: Any, level: int) -> str:
        return self.repr_dict(value, level) if isinstance(value, dict) else super().repr_instance(value, level)

    def repr_float(self, value: float, level: int) -> str:
        return f"{value:.15g}"


def plain(value: Any) -> str:
    """A short repr, in which 2.0 reads as 2."""
    return _Plain().repr(value)


def spell(name: str, *args: Any) -> str:
    return f"{name}({', '.join(map(plain, args))})"
