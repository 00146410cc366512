from bisect import bisect_left, bisect_right

from ratelimit_lab.algorithms.rule import Rule
from ratelimit_lab.algorithms.units import microseconds, whole

# When each admitted request expires, and the running total of cost before and after each.
# Costs 2 and 3 make the totals [0, 2, 5], so any stretch of the log is one subtraction.
Log = tuple[list[int], list[int]]


class SlidingLog(Rule[Log]):
    """Admit `limit` in any `window` seconds, by remembering every admitted request."""

    def __init__(self, limit: int, window: float) -> None:
        self.limit = self.max_cost = whole("limit", limit)
        self.window = window
        self.span = microseconds("window", window)

    def fresh(self, now: int) -> Log:
        return [], [0]

    def wait(self, state: Log, now: int, cost: int) -> int:
        expiries, totals = state
        must_expire = totals[-1] + cost - self.limit
        if must_expire <= totals[0]:
            return 0
        room_at = expiries[bisect_left(totals, must_expire) - 1]
        return room_at - now if room_at > now else 0

    def take(self, state: Log, now: int, cost: int) -> Log:
        expiries, totals = state
        expiries.append(now + self.span)
        totals.append(totals[-1] + cost)
        # Cutting a list's front is slow, so wait until half of it can go.
        if expiries[0] <= now and expiries[half := len(expiries) // 2] <= now:
            del expiries[:half], totals[:half]
        return state

    def remaining(self, state: Log, now: int) -> int:
        expiries, totals = state
        expired = bisect_right(expiries, now) if expiries and expiries[0] <= now else 0
        return self.limit - (totals[-1] - totals[expired])

    def rested_at(self, state: Log) -> int:
        expiries, _ = state
        return expiries[-1] if expiries else 0
