"""How many bytes a busy key takes in Redis."""

from typing import Any

from redis import ResponseError

from ratelimit_lab.algorithms import Rule
from ratelimit_lab.algorithms.units import SECOND
from ratelimit_lab.stores.scratch import Scratch, peek
from ratelimit_lab.stores.script import Script

START = 1_800_000_000 * SECOND  # a time with as many digits as a real one


def can_weigh(scratch: Scratch) -> bool:
    """Does the server have MEMORY USAGE? The emulator does not, and some hosted servers forbid it."""
    try:
        scratch.client.memory_usage(scratch.prefix)
    except ResponseError:
        return False
    return True


def bytes_per_key(scratch: Scratch, rule: Rule[Any], requests: int, seconds: float) -> int:
    """The size of a key after `requests` spread evenly over `seconds`.

    It is what MEMORY USAGE says, or without that the length of the key's name and contents.
    """
    client, script = scratch.client, Script(rule, scratch.prefix)
    keys = script.keys("weighed")
    client.delete(*keys)
    try:
        sha, batch = client.script_load(script.text), client.pipeline(transaction=False)
        for request in range(requests):
            now = START + round(request * seconds * SECOND / requests)
            batch.evalsha(sha, len(keys), *keys, *script.arguments(now=now))
        for key in keys:
            batch.expire(key, 60)  # time to weigh it, however short the rule's own TTL
        batch.execute()
        if can_weigh(scratch):
            return sum(client.memory_usage(key, samples=0) or 0 for key in keys)
        return sum(len(key) + sum(len(label + value) for label, value in peek(client, key).items) for key in keys)
    finally:
        client.delete(*keys)
