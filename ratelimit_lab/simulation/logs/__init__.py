"""Reading access logs, CSV and JSON Lines as traffic."""

from ratelimit_lab.simulation.logs.example import example_log
from ratelimit_lab.simulation.logs.problems import LogError, LogWarning
from ratelimit_lab.simulation.logs.reading import read_log

__all__ = ["LogError", "LogWarning", "example_log", "read_log"]
