"""Forcing two threads to interleave at every possible step, so that a race is found by search and not by luck."""

import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, groupby
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, NamedTuple

from ratelimit_lab.exercises.cases import Call, Case
from ratelimit_lab.exercises.exercise import Exercise
from ratelimit_lab.exercises.grading.comparison import Comparison, Trial
from ratelimit_lab.exercises.grading.driver import Driver, Fault, guarded
from ratelimit_lab.exercises.grading.places import first_place, is_learners
from ratelimit_lab.exercises.result import Finding, Place, Result, Status

PATIENCE = 0.5  # seconds, for a wait that no watched lock sees; giving up early can miss a race but not invent one
SPINNING = 2000  # steps, after which a thread is taken to be waiting in a loop
MOST_STEPS = 600

_real_lock = threading.Lock
_racer = threading.local()


class Race(NamedTuple):
    """After the calls `before`, two threads make the same `call`."""

    story: str
    settings: Mapping[str, Any]
    before: Sequence[Call]
    call: Call


@dataclass(frozen=True, kw_only=True)
class Racing(Comparison):
    races: Sequence[Race]

    def prepare(self) -> None:
        # Conditions, semaphores, queues and the pure-Python RLock all wait on locks from these two names.
        vars(threading).update(Lock=WatchedLock, _allocate_lock=WatchedLock, _CRLock=None)
        # Python 3.12 sends opcode events only once some frame has asked. Asking from a racing thread can crash it.
        sys._getframe().f_trace_opcodes = True

    def examine(self, exercise: Exercise, answer: Any) -> str:
        super().examine(exercise, answer)
        trial = Trial(self, exercise, answer)
        try:
            tried = sum(self.search(trial, race) for race in self.races)
        except Fault as fault:
            raise Finding(fault.result()) from None
        return f"It follows the rules, and held in all {tried} forced interleavings of two threads."

    def search(self, trial: Trial, race: Race) -> int:
        """Try each step at which the first thread can be stopped, and return how many there were."""
        case = Case(dict(race.settings), [*race.before, *[race.call] * 4])
        expected = list(trial.outcomes(case, trial.exercise.reference))[len(race.before) :]
        lost = None
        for stop_at in range(1, MOST_STEPS):
            driver = trial.start(case)
            for call in race.before:
                guarded(driver.perform, call)
            heat = Heat(driver, race.call, stop_at)
            together = guarded(heat.run)
            if sorted(together) != sorted(expected[:2]):
                lost = heat, f"{('neither is', 'only one is', 'both are')[sum(together)]} admitted"
            elif [guarded(driver.perform, race.call) for _ in range(2)] != expected[2:]:
                lost = heat, "the bucket is left holding the wrong amount"
            if not heat.stopped or (lost and not lost[0].b_waited):  # if B never waited, the story is a simple one
                break
        if lost:
            heat, outcome = lost
            headline = f"{race.story} Two threads call `{driver.label(race.call)}` together, and {outcome}."
            limiter = driver.caption(getattr(trial.answer, "__name__", "limiter"), race.settings)
            detail = f"The limiter is `{limiter}`. The table shows the order in which your lines ran."
            raise Finding(Result(Status.WRONG, headline, detail, heat.mistake(), table=heat.table()))
        return stop_at


class Heat:
    """Thread A runs `stop_at` steps. Thread B runs until it ends or must wait. Then both run to the end."""

    def __init__(self, driver: Driver, call: Call, stop_at: int) -> None:
        self.driver, self.call, self.stop_at = driver, call, stop_at
        self.stopped = self.b_waited = self.gave_up_on_a_lock = False
        self.lines: list[tuple[str, Place | None]] = []
        self.locks: dict[str, list[WatchedLock]] = {"A": [], "B": []}
        self.outcomes: dict[str, Any] = {}
        self.b_gave_way: SimpleQueue[None] = SimpleQueue()
        self.b = threading.Thread(target=self.race, args=["B"], daemon=True)

    def run(self) -> list[Any]:
        self.race("A")
        if not self.stopped:
            self.b.start()
        self.b.join()
        for outcome in self.outcomes.values():
            if isinstance(outcome, BaseException):
                raise outcome
        return list(self.outcomes.values())

    def race(self, name: str) -> None:
        _racer.heat, _racer.name = self, name
        sys.settrace(self.tracer(name))
        try:
            self.outcomes[name] = self.driver.perform(self.call)
        except BaseException as error:
            self.outcomes[name] = error
        finally:
            sys.settrace(None)
            self.give_way()
            _racer.heat = None

    def tracer(self, name: str) -> Callable[..., Any]:
        steps = count(1)

        def trace(frame: FrameType, event: str, arg: Any) -> Any:
            filename = frame.f_code.co_filename
            if filename != "<string>" and not is_learners(filename):  # `python -c` and `exec` give that name
                return None
            frame.f_trace_opcodes = True
            step = next(steps)
            if name == "A" and step == self.stop_at:
                self.let_b_run()
            elif step == SPINNING:
                self.give_way()
            if event == "opcode" and step < SPINNING:
                self.lines.append((name, first_place([(frame, frame.f_lineno)])))
            return trace

        return trace

    def let_b_run(self) -> None:
        self.stopped, _racer.heat = True, None  # starting a thread takes locks that are not the answer's
        self.b.start()
        with suppress(Empty):
            self.b_gave_way.get(timeout=PATIENCE)
        _racer.heat = self

    def give_way(self) -> None:
        if _racer.name == "B":
            self.b_gave_way.put(None)

    def mistake(self) -> str | None:
        a, b = self.locks["A"], self.locks["B"]
        if not a and not b:
            return "no lock"
        if a and b and not set(a) & set(b):
            return "a new lock for each call"
        if self.gave_up_on_a_lock:
            return None
        return "check and spend apart" if max(len(a), len(b)) > 1 else "state used outside the lock"

    def table(self) -> tuple[tuple[str, ...], ...]:
        steps: list[tuple[str, Place]] = []
        for (name, place), _ in groupby(self.lines):
            if place and not (place.text.startswith("with ") and (name, place) in steps):  # leaving it, not entering
                steps.append((name, place))
        rows = [(f"`{place.text}`", "") if name == "A" else ("", f"`{place.text}`") for name, place in steps[:40]]
        return ("Thread A", "Thread B"), *rows


class WatchedLock:
    """A lock that tells the race when a thread takes it, and when one is about to wait for it."""

    def __init__(self) -> None:
        self._lock = _real_lock()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lock, name)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        heat: Heat | None = getattr(_racer, "heat", None)
        if heat:
            heat.locks[_racer.name].append(self)
        if self._lock.acquire(False):
            return True
        if heat:
            heat.b_waited = True
            heat.gave_up_on_a_lock |= not blocking
            heat.give_way()
        return self._lock.acquire(blocking, timeout)

    __enter__ = acquire

    def __exit__(self, *error: object) -> None:
        self.release()
