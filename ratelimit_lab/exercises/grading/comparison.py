"""The usual judge: run the answer beside the solution, and explain the first place where they part."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple, get_type_hints

from ratelimit_lab.exercises.cases import Call, Case
from ratelimit_lab.exercises.exercise import Exercise, Judge
from ratelimit_lab.exercises.grading.driver import NOTHING, PRINTED, Driver, Fault, guarded, same
from ratelimit_lab.exercises.grading.growth import Bound
from ratelimit_lab.exercises.grading.shrink import shrink, size
from ratelimit_lab.exercises.result import MOST_ROWS, Evidence, Finding, Result, Row, Shown, Status
from ratelimit_lab.exercises.source import functions_of


@dataclass(frozen=True, kw_only=True)
class Comparison(Judge):
    settings: Mapping[str, Sequence[Any]]  # each constructor argument's values, simplest first
    traffic: Callable[..., Iterable[Call]]  # traffic(rng, **settings)
    example: Case
    extra: Callable[[], Sequence[Case]] = tuple  # cases that chance would not find; they run last and are not shrunk
    bounds: Sequence[Bound] = ()
    edges: Callable[..., float] | None = None  # edges(**settings): seconds between window edges, for the picture
    driver: type[Driver] = Driver
    rounds: int = 250
    step: int = 1  # shrinking shortens a pause by multiples of this many seconds

    def cases(self) -> list[Case]:
        """The example, then the same seeded traffic every time."""
        rng = Random(0)
        cases = [self.example]
        for _ in range(self.rounds):
            settings = {name: rng.choice(values) for name, values in self.settings.items()}
            cases.append(Case(settings, list(self.traffic(rng, **settings))))
        return cases

    def examine(self, exercise: Exercise, answer: Any) -> str:
        trial, cases = Trial(self, exercise, answer), self.cases()
        if not isinstance(answer, str):
            trial.require_independence(cases[: 1 + self.rounds // 25])
        # Shrinking can stall, so start it from several failures.
        failures = list(islice((run.case for run in map(trial.run, cases) if run.failed), 1 + self.rounds // 10))
        if failures:
            starts = sorted(failures, key=size)[: 1 + self.rounds // 50]
            shortest = min((shrink(case, trial.failing, self.settings, self.step) for case in starts), key=size)
            raise Finding(trial.explain(shortest, failures + cases[: self.rounds // 5]))
        self.enforce("time", trial)  # first, because a slow answer would stall the long runs
        for case in self.extra():
            if trial.failing(case):
                raise Finding(trial.explain(case, cases[: self.rounds // 5]))
        self.enforce("memory", trial)
        kept = " and ".join(sorted({bound.of for bound in self.bounds}, reverse=True))
        calls = sum(len(case.calls) for case in cases)
        return f"All {calls:,} calls on {len(cases)} limiters agree with the rules" + (
            f", in the {kept} allowed." if kept else "."
        )

    def enforce(self, of: str, trial: "Trial") -> None:
        try:
            for bound in self.bounds:
                if bound.of == of:
                    bound.enforce(trial.start)
        except Fault as fault:
            raise Finding(replace(fault.result(), headline=f"Under heavy traffic: {fault.headline}")) from None

    def example_text(self, exercise: Exercise) -> str:
        evidence = (trial := Trial(self, exercise, exercise.reference)).evidence(trial.run(self.example), False)
        labels = [row.call.partition("  # ") for row in evidence.rows]  # a label may end in a remark of its own
        width = max(len(code) for code, _, _ in labels)
        lines = []
        for (code, _, remark), row, call in zip(labels, evidence.rows, self.example.calls):
            words = [remark and f"{remark}:", row.expected.text, call.note and f"({call.note})"]
            lines.append(f"limiter.{code:{width}}  # {' '.join(filter(None, words))}".removesuffix("# ").rstrip())
        return "\n".join([f"limiter = {evidence.caption}", *lines])


class Run(NamedTuple):
    """A case up to its first wrong call, or the whole of it."""

    case: Case
    expected: list[Any]
    actual: list[Any]
    failed: bool


class Trial:
    """One answer before one Comparison."""

    def __init__(self, judge: Comparison, exercise: Exercise, answer: Any) -> None:
        self.judge, self.exercise, self.answer = judge, exercise, answer
        self.returns = {
            name: get_type_hints(function).get("return", Any)
            for owner in reversed(getattr(exercise.reference, "__mro__", ()))
            for name, function in functions_of(owner).items()
            if not name.startswith("_")
        }

    def start(self, case: Case, answer: Any = None) -> Driver:
        driver: Driver = guarded(
            self.judge.driver, self.answer if answer is None else answer, case.settings, self.returns
        )
        return driver

    def outcomes(self, case: Case, answer: Any = None) -> Iterator[Any]:
        """What each call gives. A Fault is the last."""
        try:
            perform = self.start(case, answer).perform
            for call in case.calls:
                yield guarded(perform, call)
        except Fault as fault:
            yield fault

    def run(self, case: Case) -> Run:
        expected = list(self.outcomes(case, self.exercise.reference))
        if expected and isinstance(fault := expected[-1], Fault):
            raise RuntimeError(f"the solution of {self.exercise.name} fails: {fault.headline} {fault.detail}")
        actual = []
        for count, (right, given) in enumerate(zip(expected, self.outcomes(case)), 1):
            actual.append(given)
            if not same(right, given):
                return Run(Case(case.settings, case.calls[:count]), expected[:count], actual, True)
        return Run(case, expected, actual, False)

    def failing(self, case: Case) -> Case | None:
        run = self.run(case)
        return run.case if run.failed else None

    def require_independence(self, cases: Sequence[Case]) -> None:
        """A limiter must decide the same when another is in use beside it."""
        for case, other in pairwise(cases):
            alone, neighbour = list(self.outcomes(case)), self.outcomes(other)
            for before, beside in zip(alone, self.outcomes(case)):
                next(neighbour, None)
                if not same(before, beside):
                    raise Finding(
                        Result(
                            Status.WRONG,
                            "Two limiters built from your class affect each other.",
                            "The same calls gave different results once a second limiter was in use. Look for state "
                            "in a class attribute, a global or a default argument, and set it on `self` in `__init__`. "
                            "(A verdict left to chance would look the same.)",
                        )
                    )

    def explain(self, case: Case, probes: Sequence[Case]) -> Result:
        run = self.run(case)
        evidence = self.evidence(run)
        if not run.failed:
            return Result(
                Status.WRONG, "Your answer gives different results for the same calls.", "Leave nothing to chance."
            )
        if isinstance(last := run.actual[-1], Fault):
            result = last.result()
        else:
            row = evidence.rows[-1]
            result = Result(
                Status.WRONG, f"`{row.call}` should give `{row.expected.text}`, but yours gave `{row.actual.text}`."
            )
        result = replace(result, evidence=evidence, printed=PRINTED.getvalue())
        return result if result.mistake else self.diagnosed(result, run, probes)

    def diagnosed(self, result: Result, run: Run, probes: Sequence[Case]) -> Result:
        """Name a mistake that gives the same wrong result, and explains the answer on other traffic too."""
        given = [list(self.outcomes(case)) for case in probes]

        def unexplained(answer: Any) -> int:
            return sum(not all(map(same, self.outcomes(case, answer), own)) for case, own in zip(probes, given))

        wrong_answers = [(mistake, self.exercise.wrong_answer(mistake)) for mistake in self.exercise.mistakes]
        suspects = [
            (unexplained(wrong), mistake)
            for mistake, wrong in wrong_answers
            if all(map(same, self.outcomes(run.case, wrong), run.actual))
        ]
        if suspects:
            misses, mistake = min(suspects, key=lambda suspect: suspect[0])
            if misses == 0:
                return replace(result, mistake=mistake.name, diagnosis=mistake.diagnosis())
            if misses <= unexplained(self.exercise.reference) / 2:
                return replace(result, diagnosis=mistake.diagnosis(certain=False))
        return result

    def evidence(self, run: Run, with_state: bool = True) -> Evidence:
        case, driver = run.case, self.judge.driver

        def show(call: Call, outcome: Any) -> Shown:
            if isinstance(outcome, Fault):
                return Shown(outcome.brief, "fault")
            return Shown("") if outcome is NOTHING else driver.show(call, outcome)

        states = self.states(case) if with_state else []
        rows = [
            Row(call.now, driver.label(call), show(call, right), show(call, given), not same(right, given), state)
            for call, right, given, state in zip(case.calls, run.expected, run.actual, states + [""] * len(case.calls))
        ]
        caption = driver.caption(getattr(self.answer, "__name__", "limiter"), case.settings)
        return Evidence(caption, tuple(rows), self.judge.edges(**case.settings) if self.judge.edges else None)

    def states(self, case: Case) -> list[str]:
        """Run once more, noting the answer's attributes and what it prints."""
        states = []
        PRINTED.listening = True
        PRINTED.seek(0)
        PRINTED.truncate()
        with suppress(Fault):
            driver = self.start(case)
            for index, call in enumerate(case.calls):
                guarded(driver.perform, call)
                states.append(guarded(driver.state) if min(index, len(case.calls) - index) < MOST_ROWS else "")
        PRINTED.listening = False
        return states
