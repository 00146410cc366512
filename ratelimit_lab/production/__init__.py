"""What a service puts around a limiter: configuration, logs and counters, HTTP, and an adaptive limit."""

from ratelimit_lab.production.aimd import AIMD
from ratelimit_lab.production.config import rule_from_config
from ratelimit_lab.production.middleware import RateLimitMiddleware
from ratelimit_lab.production.monitored import Monitored
from ratelimit_lab.production.policy import Policy

__all__ = ["AIMD", "Monitored", "Policy", "RateLimitMiddleware", "rule_from_config"]
