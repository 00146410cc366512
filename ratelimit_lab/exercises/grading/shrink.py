"""From a long failing trace to one short enough to follow by hand."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ratelimit_lab.exercises.cases import Call, Case

ATTEMPTS = 400


def shrink(case: Case, failing: Callable[[Case], Case | None], choices: Mapping[str, Sequence[Any]], step: int) -> Case:
    """Simplify for as long as it still fails. `failing` gives a case up to its first wrong call, or None."""
    attempts = 0
    while True:
        for candidate in _simpler(case, choices, step):
            attempts += 1
            if attempts > ATTEMPTS:
                return case
            if smaller := failing(candidate):
                case = smaller
                break
        else:
            return case


def size(case: Case) -> tuple[int, float]:
    """Fewer calls are simpler, and then smaller numbers."""
    values = [*case.settings.values(), *(value for call in case.calls for value in (call.now, *call.args))]
    return len(case.calls), sum(value for value in values if isinstance(value, int | float))


def _simpler(case: Case, choices: Mapping[str, Sequence[Any]], step: int) -> Iterator[Case]:
    settings, calls = case.settings, list(case.calls)
    for name, values in choices.items():
        for value in values[: values.index(settings[name])] if settings[name] in values else ():
            yield Case(settings | {name: value}, calls)
    for simpler in (_fewer(calls), _sooner(calls, settings, step), _cheaper(calls)):
        for candidate in simpler:
            yield Case(settings, candidate)


def _fewer(calls: list[Call]) -> Iterator[list[Call]]:
    length = len(calls) // 2
    while length:
        for start in range(0, len(calls) - length, length):
            yield calls[:start] + calls[start + length :]
        length //= 2


def _sooner(calls: list[Call], settings: Mapping[str, Any], step: int) -> Iterator[list[Call]]:
    """Close each pause: wholly, or by whole steps or windows, so that times stay exact in binary."""
    units = sorted({step, *(value for value in settings.values() if isinstance(value, int | float) and value >= 1)})
    before = 0.0
    for index, call in enumerate(calls):
        if call.now is None:
            continue
        pause, before = call.now - before, call.now
        cuts = {pause} | {
            unit * (pause // unit - keep) for unit in units for keep in (0, 1, 2, 4, 16, pause // unit // 2)
        }
        for cut in sorted((cut for cut in cuts if cut > 0 and (cut == pause or cut % step == 0)), reverse=True):
            later = [
                each if each.now is None else each._replace(now=each.now - type(each.now)(cut))
                for each in calls[index:]
            ]
            yield calls[:index] + later


def _cheaper(calls: list[Call]) -> Iterator[list[Call]]:
    for index, call in enumerate(calls):
        for position, value in enumerate(call.args):
            if type(value) is int and value > 1:
                for less in sorted({1, value // 2, value - 1}):
                    args = (*call.args[:position], less, *call.args[position + 1 :])
                    yield [*calls[:index], call._replace(args=args), *calls[index + 1 :]]
