"""What a check found. It is plain data, because it crosses from the grading process to the notebook."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

MOST_ROWS = 14  # of a table of calls; the middle of a longer one is left out


class Status(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    WRONG = "wrong"
    RIGHT = "right"


class Place(NamedTuple):
    """A line of the learner's code."""

    function: str
    line: int
    text: str


class Shown(NamedTuple):
    """What a call gave: in words, and as "admitted", "delayed", "refused" or "" if it is none of them."""

    text: str
    verdict: str = ""


class Row(NamedTuple):
    now: float | None
    call: str
    expected: Shown
    actual: Shown
    differs: bool = False
    state: str = ""  # the answer's attributes after the call


@dataclass(frozen=True)
class Evidence:
    """Calls on one limiter, with what each should give and what it gave."""

    caption: str
    rows: tuple[Row, ...]
    edges_every: float | None = None  # seconds between the window edges to draw
    sides: tuple[str, str] = ("Expected", "Yours")  # a side with no name is not drawn


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a check. Text between backticks is code."""

    status: Status
    headline: str
    detail: str = ""
    mistake: str | None = None  # the name of a known mistake
    diagnosis: str = ""
    evidence: Evidence | None = None
    place: Place | None = None
    table: tuple[tuple[str, ...], ...] = ()  # for what is not traffic; the first row is the heading
    printed: str = ""

    @property
    def passed(self) -> bool:
        return self.status is Status.RIGHT

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        from ratelimit_lab.exercises.report import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from ratelimit_lab.exercises.report import as_html

        return as_html(self)


class Finding(Exception):
    """Raised by a judge to end a check that the answer has not passed."""

    def __init__(self, result: Result) -> None:
        self.result = result
