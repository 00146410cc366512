from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from ratelimit_lab.algorithms.rule import Rule

Each = tuple[Any, ...]  # one state for each member


@dataclass(frozen=True, repr=False)
class Shared:
    """A member of AllOf that counts everyone together, or each group that `by(key)` names."""

    rule: Rule[Any]
    by: Callable[[Any], Hashable] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.rule, Rule) or isinstance(self.rule, AllOf):
            raise TypeError(f"Shared takes a single rule such as FixedWindow(100, 60), not {self.rule!r}")
        if self.by is not None and not callable(self.by):
            raise TypeError(f"by must be a function from a key to its group, not {self.by!r}")

    def group(self, key: Hashable) -> Hashable:
        return None if self.by is None else self.by(key)

    def __repr__(self) -> str:
        by = "" if self.by is None else f", by={getattr(self.by, '__name__', self.by)}"
        return f"Shared({self.rule!r}{by})"


class AllOf(Rule[Each]):
    """Admit a request only if every member does, and charge all of them or none."""

    def __init__(self, *members: Rule[Any] | Shared) -> None:
        if not members or not all(isinstance(member, Rule | Shared) for member in members):
            raise TypeError(f"AllOf takes one or more rules such as FixedWindow(100, 60), not {members!r}")
        self.members: tuple[Rule[Any] | Shared, ...] = tuple(
            inner for member in members for inner in (member.members if isinstance(member, AllOf) else [member])
        )
        self.rules = tuple(member.rule if isinstance(member, Shared) else member for member in self.members)
        self.max_cost = min(rule.max_cost for rule in self.rules)
        self.queues = any(rule.queues for rule in self.rules)

    def fresh(self, now: int) -> Each:
        return tuple(rule.fresh(now) for rule in self.rules)

    def wait(self, state: Each, now: int, cost: int) -> int:
        return max([rule.wait(own, now, cost) for rule, own in zip(self.rules, state)])

    def take(self, state: Each, now: int, cost: int) -> Each:
        return tuple([rule.take(own, now, cost) for rule, own in zip(self.rules, state)])

    def queue_time(self, state: Each, now: int) -> int:
        return max([rule.queue_time(own, now) for rule, own in zip(self.rules, state)])

    def wait_within(self, state: Each, now: int, cost: int, max_delay: int) -> int:
        return max([rule.wait_within(own, now, cost, max_delay) for rule, own in zip(self.rules, state)])

    def remaining(self, state: Each, now: int) -> int:
        return min([rule.remaining(own, now) for rule, own in zip(self.rules, state)])

    def rested_at(self, state: Each) -> int:
        return max([rule.rested_at(own) for rule, own in zip(self.rules, state)])

    def settings(self) -> dict[str, Any]:
        return {"members": self.members}

    def __repr__(self) -> str:
        return f"AllOf({', '.join(map(repr, self.members))})"
