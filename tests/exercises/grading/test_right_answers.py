"""Every right answer passes, however it is built. Each is compiled as a notebook cell is."""

import pytest

from ratelimit_lab import exercises
from ratelimit_lab.exercises.source import build

BUCKETS = {
    "dataclass with slots": """
from dataclasses import dataclass, field
@dataclass(slots=True)
class B:
    r: float
    c: int
    debt: float = 0
    seen: list = field(default_factory=lambda: [0])
    def allow(self, t, n=1):
        self.debt, self.seen[0] = max(0, self.debt - (t - self.seen[0]) * self.r), t
        if ok := self.debt + n <= self.c:
            self.debt += n
        return ok
""",
    "closure that prints": """
import sys
def bucket(per_second, size):
    tokens, last = size, None
    def allow(now, cost=1):
        nonlocal tokens, last
        print("tokens", tokens, "\\N{SNOWMAN}" * 50); print(now, file=sys.stderr); display(now)
        tokens, last = size if last is None else min(size, tokens + (now - last) * per_second), now
        ok = tokens >= cost
        tokens -= cost * ok
        return ok
    return allow
""",
    "numpy": """
import numpy as np
class B:
    def __init__(self, *settings):
        self.rate, self.capacity = np.array(settings, float)
        self.state = np.array([self.capacity, 0])
    def allow(self, now, cost=1, /, *, verbose=False):
        tokens = np.minimum(self.capacity, self.state[0] + (now - self.state[1]) * self.rate)
        self.state[:] = tokens - cost * (tokens >= cost), now
        return tokens >= cost
""",
    "whole nanoseconds, a base class and a cached helper": """
import abc, functools, logging, threading
LOCK, log = threading.RLock(), logging.getLogger("mine")
@functools.lru_cache(maxsize=8)
def ns(seconds):
    return int(seconds * 1e9)
class Base(abc.ABC):
    __slots__ = ("gap", "burst")
    def __init__(self, rate, capacity):
        self.gap, self.burst = ns(1 / rate), ns(capacity / rate)
class B(Base):
    __slots__ = "tat"
    built = 0
    def __init__(self, rate, capacity):
        super().__init__(rate, capacity)
        self.tat = 0
        B.built += 1
    def allow(self, now, cost=1):
        with LOCK:
            tat = max(self.tat, ns(now)) + cost * self.gap
            if tat - ns(now) > self.burst:
                log.warning("refused")
                return False
            self.tat = tat
            return True
""",
    "the core's own limiter": """
from types import SimpleNamespace
import ratelimit_lab as rl
def bucket(rate, capacity):
    times = [0]
    limiter = rl.Limiter(rl.TokenBucket(rate, capacity), lambda: times[0])
    def allow(now, cost=1):
        times[0] = now
        return limiter.try_acquire(cost=cost)
    return SimpleNamespace(allow=allow)
""",
}


@pytest.mark.parametrize("style", BUCKETS)
def test_token_buckets(style):
    result = exercises.get("token_bucket").check(build(BUCKETS[style]))
    assert result.passed, result


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("thread_safety", {"threading.Lock()": "threading.RLock()"}),
        ("thread_safety", {"threading.Lock()": "threading.Semaphore()"}),
        ("thread_safety", {"threading.Lock()": "threading.Condition()"}),
        ("thread_safety", {"import threading": "from threading import Lock", "threading.Lock()": "Lock()"}),
        ("thread_safety", {"self.lock = threading.Lock()": "pass", "SafeBucket:": "B:\n    lock = threading.Lock()"}),
        ("thread_safety", {"self.lock = ": "import concurrent.futures.thread\n        self.lock = "}),
        ("guava_waits", {"return wait": "return __import__('fractions').Fraction(wait)"}),
        (
            "retry_after",
            {"return True, self.limit - len(self.log), 0": "return [True, self.limit - len(self.log), 0.0]"},
        ),
        ("hit_counter", {"self.hits[slot] += 1": "self.hits[slot] += 1\n        return self"}),
        ("many_keys", {"        fits =": "        key = __import__('sys').intern(key)\n        fits ="}),
        (  # sweeps only when there are 10,000 keys
            "many_keys",
            {
                "        while self.buckets and": (
                    "        crowded = len(self.buckets) > 10_000\n        while crowded and self.buckets and"
                )
            },
        ),
    ],
)
def test_variations_on_the_solution(name, edits):
    exercise = exercises.get(name)
    source = exercise.source
    for old, new in edits.items():
        source = source.replace(old, new)
    assert source != exercise.source
    result = exercise.check(build(source))
    assert result.passed, result


def test_the_comparisons_that_a_heap_makes_are_not_a_scan():
    answer = """
import heapq
class Buckets:
    def __init__(self, rate, capacity):
        self.gap, self.capacity, self.full_at, self.heap = 1 / rate, capacity, {}, []
    def allow(self, now, key):
        while self.heap and self.heap[0][0] <= now:
            when, old = heapq.heappop(self.heap)
            if self.full_at.get(old) == when:
                del self.full_at[old]
        full_at = self.full_at.get(key, now) + self.gap
        if fits := full_at - now <= self.capacity * self.gap:
            self.full_at[key] = full_at
            heapq.heappush(self.heap, (full_at, key))
        return fits
"""
    result = exercises.get("many_keys").examine(build(answer))
    assert result.passed, result


def test_a_module_that_checks_itself_on_import_is_not_imported_again(tmp_path, monkeypatch):
    check = "result = exercises.get('gcra').check(GCRA)"
    (tmp_path / "my_answers.py").write_text(
        f"from ratelimit_lab import exercises\n{exercises.get('gcra').source}\n{check}"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert __import__("my_answers").result.passed
