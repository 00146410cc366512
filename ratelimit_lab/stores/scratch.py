"""A corner of a Redis for a lesson to work in, and a look at what a key holds."""

import secrets
from typing import Any, NamedTuple

from ratelimit_lab.stores.server import RedisServer, answers, open_redis


class Scratch:
    """Hands out keys under a prefix that nobody else has, and deletes no others."""

    def __init__(self, server: RedisServer) -> None:
        self.client, self.label = server.client, server.label
        self.prefix = f"ratelimit-lab:{secrets.token_hex(4)}:"

    def key(self, name: str) -> str:
        """The full name of a key, emptied so that a cell can run again."""
        self.client.delete(self.prefix + name)
        return self.prefix + name

    def clear(self) -> None:
        for key in self.client.scan_iter(match=self.prefix + "*", count=1000):
            self.client.delete(key)


_opened: dict[str | None, Scratch] = {}


def open_scratch(url: str | None = None) -> Scratch:
    """A scratch on `open_redis(url)`. A cell that runs again gets the same one, rather than another server."""
    if url not in _opened or not answers(_opened[url].client):
        _opened[url] = Scratch(open_redis(url))
    return _opened[url]


class Contents(NamedTuple):
    kind: str  # as TYPE says: "none" if there is no such key
    items: list[tuple[str, str]]  # fields and values, or members and scores; a string or list has no labels
    ttl: int  # as TTL says: seconds, or -1 if the key never expires


def peek(client: Any, key: str) -> Contents:
    """What `key` holds now. The client must return text."""
    kind = client.type(key)
    items: list[tuple[str, str]] = []
    match kind:
        case "string":
            items = [("", client.get(key) or "")]
        case "list":
            items = [("", item) for item in client.lrange(key, 0, -1)]
        case "set":
            items = [("", member) for member in sorted(client.smembers(key))]
        case "hash":
            items = list(client.hgetall(key).items())
        case "zset":
            items = [(member, f"{score:.16g}") for member, score in client.zrange(key, 0, -1, withscores=True)]
    return Contents(kind, items, client.ttl(key))
