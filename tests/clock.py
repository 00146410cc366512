from ratelimit_lab import Limiter


class Clock:
    """A clock that the test sets."""

    def __init__(self, now=0):
        self.now = now

    def __call__(self):
        return float(self.now)


def decisions(rule, requests, **options):
    """Decide each time, or (time, cost), on one key."""
    clock = Clock()
    limiter = Limiter(rule, clock)
    made = []
    for request in requests:
        clock.now, cost = request if isinstance(request, tuple) else (request, 1)
        made.append(limiter.decide(cost=cost, **options))
    return made


def verdicts(rule, requests, **options):
    """A for each request admitted, d for each refused."""
    return "".join("A" if decision else "d" for decision in decisions(rule, requests, **options))
