"""Scenarios for Guava and nginx, recorded and random, and what our models make of them.

`python -m tests.real_programs.scenarios SEED` tries a large batch of fresh traffic on the real programs.
"""

import json
import math
import random
import sys
from itertools import accumulate
from pathlib import Path

import pandas as pd

from ratelimit_lab import AllOf, ConcurrencyLimit, GuavaRateLimiter, Limiter, NginxLimitReq, Shared, simulate
from ratelimit_lab.nginx.program import module_file, nginx_version
from tests.real_programs import guava_oracle, nginx_oracle


def recorded(program):
    return json.loads(Path(__file__).with_name(f"{program}_vectors.json").read_text())["scenarios"]


def random_guava(seed, calls):
    dice = random.Random(seed)
    rate = dice.choice([0.01, 0.5, 1, 3, 5, 7.3, 1000, 250_000, dice.uniform(0.1, 200)])
    gap = 1e6 / rate
    pauses = [dice.choice([0, 0, int(gap), int(dice.expovariate(0.3) * gap)]) for _ in range(calls)]
    pauses = [pause if dice.random() < 0.97 else dice.randrange(20_000_000) for pause in pauses]
    return {
        "permits_per_second": rate,
        "warmup_seconds": dice.choice([None, None, 0.001, 1, 4, round(dice.uniform(0.1, 30), 3)]),
        "inputs": [
            [t, dice.choice([1, 1, 1, 1, 2, dice.randint(1, 12)]), dice.choice([None, 0, 0, int(gap), int(5 * gap)])]
            for t in accumulate(pauses)
        ],
    }


def random_nginx(seed, requests, limit_conn=False):
    dice = random.Random(seed)
    unit, period = dice.choice([("r/s", 1000), ("r/m", 60_000)])
    count = dice.choice([1, 2, 3, 7, 10, 45, 100, 2000])

    def zone(shared):
        burst, nodelay = dice.choice([0, 1, 3, 12]), dice.random() < 0.3
        delay = 0 if nodelay else dice.choice([0, dice.randint(0, burst + 1)])
        rate = f"{count * dice.randint(1, 3)}{unit}"
        return {"rate": rate, "burst": burst, "nodelay": nodelay, "delay": delay, "shared": shared}

    gap = period / count
    times = accumulate(dice.choice([0, 0, 1, int(gap), int(dice.expovariate(3) * gap)]) for _ in range(requests))
    zones = [zone(False)] + [zone(dice.random() < 0.7) for _ in range(dice.choice([0, 0, 1, 2]))]
    return {
        "zones": [] if limit_conn else zones,
        "limit_conn": dice.randint(1, 4) if limit_conn else None,
        "inputs": [[t, dice.choice("aab"), dice.randint(1, int(4 * gap) + 2) * limit_conn] for t in times],
    }


def guava_rule(scenario):
    return GuavaRateLimiter(scenario["permits_per_second"], scenario["warmup_seconds"])


def guava_answers(scenario):
    """Guava's (granted, wait in microseconds) for each call."""
    return [(granted, wait) for granted, wait, *_ in scenario["outputs"]]


def guava_model_answers(scenario):
    clock = [0.0]
    limiter, answers = Limiter(guava_rule(scenario), lambda: clock[0]), []
    for t, permits, timeout in scenario["inputs"]:
        clock[0] = t / 1e6
        # Guava reads a negative timeout as 0; here it is a bad parameter.
        decision = limiter.decide(cost=permits, max_delay=math.inf if timeout is None else max(timeout, 0) / 1e6)
        answers.append((decision.allowed, round(decision.delay * 1e6)))
    return answers


def nginx_rule(scenario):
    members = []
    for zone in scenario["zones"]:
        rule = NginxLimitReq(zone["rate"], zone["burst"], zone["nodelay"], zone["delay"])
        members.append(Shared(rule) if zone["shared"] else rule)
    return members[0] if len(members) == 1 else AllOf(*members)


def nginx_requests(scenario):
    return [(t / 1000, key, hold / 1000) for t, key, hold in scenario["inputs"]]


def nginx_answers(scenario):
    """nginx's (admitted, delay in milliseconds) for each request."""
    return [(status == 200, delay) for _, delay, _, _, status, _ in scenario["outputs"]]


def nginx_model_answers(scenario):
    """limit_req first. What it admits asks limit_conn for a slot when its delay is over."""
    frame = pd.DataFrame(nginx_requests(scenario), columns=["time", "key", "duration"]).assign(allowed=True, delay=0.0)
    if scenario["zones"]:
        frame[["allowed", "delay"]] = simulate(nginx_rule(scenario), frame)[["allowed", "delay"]]
    if scenario["limit_conn"]:
        starts = frame.assign(time=(frame.time + frame.delay).round(3))[frame.allowed].sort_values(
            "time", kind="stable"
        )
        frame.loc[starts.index, "allowed"] = simulate(ConcurrencyLimit(scenario["limit_conn"]), starts).allowed.array
    return [(allowed, round(delay * 1000)) for allowed, delay in zip(frame.allowed, frame.delay)]


def report(name, scenarios, real, model):
    pairs = [pair for scenario in scenarios for pair in zip(real(scenario), model(scenario), strict=True)]
    equal, refused = sum(a == b for a, b in pairs), sum(not admitted for (admitted, _), _ in pairs)
    print(f"{name}: {equal:,} of {len(pairs):,} answers equal ({refused:,} were refusals)")


if __name__ == "__main__":
    seeds = [f"{sys.argv[1]}-{n}" for n in range(500)]
    report("Guava", guava_oracle.record([random_guava(s, 400) for s in seeds]), guava_answers, guava_model_answers)
    has_echo = module_file("ngx_http_echo_module").exists()
    for name, count, slots in [("limit_req", 100, False), *[("limit_conn", 20, True)] * has_echo]:
        batch = [nginx_oracle.record(random_nginx(seed, 200, slots)) for seed in seeds[:count]]
        report(f"nginx {nginx_version()} {name}", batch, nginx_answers, nginx_model_answers)
