"""Limits kept in Redis, and a Redis to keep them in."""
