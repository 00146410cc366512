"""A crowd that arrives all at once, and tries again each time it is refused."""

import heapq
import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ratelimit_lab.algorithms import Rule
from ratelimit_lab.algorithms.units import SECOND, ratio, whole
from ratelimit_lab.simulation.simulate import Replay

# Seconds to pause, from the first pause, the exponential ceiling, the server's Retry-After and a random share of 1.
STRATEGIES: dict[str, Callable[[float, float, float, float], float]] = {
    "no backoff": lambda first, ceiling, retry_after, luck: first,
    "backoff": lambda first, ceiling, retry_after, luck: ceiling,
    "jitter": lambda first, ceiling, retry_after, luck: luck * ceiling,
    "Retry-After": lambda first, ceiling, retry_after, luck: math.ceil(retry_after),  # the header is whole seconds
    "Retry-After + jitter": lambda first, ceiling, retry_after, luck: math.ceil(retry_after) + luck * ceiling,
}
ROUND_TRIP = (0.01, 0.02)  # the fastest and slowest, in seconds
MOST_REQUESTS = 2_000_000


def retry_storm(
    rule: Rule[Any],
    strategy: str = "jitter",
    clients: int = 100,
    first_pause: float = 0.1,
    longest_pause: float = 4,
    tries: int | None = None,
    duration: float = 30,
    seed: int = 0,
) -> pd.DataFrame:
    """Every request that `clients` send to a server under `rule`, each wanting one success, from time 0 on.

    The ceiling on a pause starts at `first_pause` and doubles up to `longest_pause`. A client gives up
    after `tries` requests. The result is in time order: time, client, attempt (from 1), allowed.
    """
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {list(STRATEGIES)}, not {strategy!r}")
    if ratio("first_pause", first_pause) > ratio("longest_pause", longest_pause):
        raise ValueError(f"longest_pause must be at least first_pause ({first_pause}), not {longest_pause}")
    if whole("clients", clients) > MOST_REQUESTS:
        raise ValueError(f"clients must be at most {MOST_REQUESTS:,}, not {clients}")
    ratio("duration", duration)
    tries = None if tries is None else whole("tries", tries)
    pause, chance = STRATEGIES[strategy], random.Random(whole("seed", seed, least=0))

    server = Replay(rule, max_delay=0)
    due = sorted((chance.uniform(*ROUND_TRIP), client, 1, first_pause) for client in range(int(clients)))
    requests = []
    while due and due[0][0] < duration:
        now, client, attempt, ceiling = heapq.heappop(due)
        [outcome] = server.run((round(now * SECOND),), (None,), (1,))
        requests.append((now, client, attempt, outcome == 0))
        if len(requests) > MOST_REQUESTS:
            raise ValueError(f"this storm passes {MOST_REQUESTS:,} requests: use fewer clients or a shorter duration")
        if outcome < 0 and attempt != tries:
            again = now + pause(first_pause, ceiling, -outcome / SECOND, chance.random())
            ceiling = min(2 * ceiling, longest_pause)
            heapq.heappush(due, (again + chance.uniform(*ROUND_TRIP), client, attempt + 1, ceiling))
    return pd.DataFrame(np.array(requests, [("time", float), ("client", int), ("attempt", int), ("allowed", bool)]))


def storm_summary(requests: pd.DataFrame) -> dict[str, float]:
    """What a storm cost the server, and how long the crowd waited."""
    served = requests["time"][requests["allowed"]]
    return {
        "requests": len(requests),
        "served": len(served),
        "not served": requests["client"].nunique() - len(served),
        "last served (s)": round(float(served.max()), 1),
    }
