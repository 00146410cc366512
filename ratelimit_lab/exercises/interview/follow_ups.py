"""What an interviewer asks once the boxes are drawn."""

from dataclasses import dataclass

from ratelimit_lab.exercises.interview.content import read_toml


@dataclass(frozen=True)
class FollowUp:
    chapter: int
    question: str
    weak: str
    flaw: str  # what is wrong with the weak answer
    strong: list[str]  # the points that a strong answer makes


FOLLOW_UPS = {name: FollowUp(**fields) for name, fields in read_toml("follow_ups.toml").items()}
