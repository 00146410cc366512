"""One short class for each algorithm, with no clock, lock, I/O or drawing."""

from ratelimit_lab.algorithms.all_of import AllOf, Shared
from ratelimit_lab.algorithms.fixed_window import FixedWindow
from ratelimit_lab.algorithms.gcra import GCRA
from ratelimit_lab.algorithms.guava import GuavaRateLimiter
from ratelimit_lab.algorithms.leaky_bucket import LeakyBucket
from ratelimit_lab.algorithms.nginx import NginxLimitReq
from ratelimit_lab.algorithms.rule import Rule
from ratelimit_lab.algorithms.sliding_cells import SlidingCells
from ratelimit_lab.algorithms.sliding_counter import SlidingCounter
from ratelimit_lab.algorithms.sliding_log import SlidingLog
from ratelimit_lab.algorithms.token_bucket import TokenBucket

__all__ = [
    "GCRA",
    "AllOf",
    "FixedWindow",
    "GuavaRateLimiter",
    "LeakyBucket",
    "NginxLimitReq",
    "Rule",
    "Shared",
    "SlidingCells",
    "SlidingCounter",
    "SlidingLog",
    "TokenBucket",
]
