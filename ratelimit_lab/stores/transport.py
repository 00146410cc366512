"""Sending commands to Redis at most once, and waiting only so long.

redis-py resends a command whose reply is late, and a script that is resent charges twice. So we borrow
only a client's settings, and open connections of our own that never retry.
"""

import os
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import redis
from redis.crc import key_slot
from redis.exceptions import AskError, MovedError, NoScriptError, ReadOnlyError, RedisError, ResponseError

CHUNK = 250  # commands in one write, so that a big batch neither hogs the server nor outlasts the timeout
REDIRECTS = 5
PATIENT_SETTINGS = ("retry", "health_check", "maint", "orig_", "oss_")  # these resend, or lengthen timeouts

Command = tuple[str, bytes]  # a key that it touches, and the command as `pack` returns it
Address = tuple[str, int]


def encode(word: str) -> bytes:
    return word.encode("utf-8", "surrogatepass")


def pack_words(words: Sequence[str]) -> bytes:
    return b"".join([b"$%d\r\n%b\r\n" % (len(word), word) for word in map(encode, words)])


def pack(*words: str) -> bytes:
    """A command in Redis's wire format."""
    return b"*%d\r\n" % len(words) + pack_words(words)


class Node:
    """One server, reached with the settings of a redis-py connection pool."""

    def __init__(self, pool: Any, timeout: float, script: str, **address: Any) -> None:
        kept = {name: value for name, value in pool.connection_kwargs.items() if not name.startswith(PATIENT_SETTINGS)}
        self._settings = kept | address | {"socket_timeout": timeout, "socket_connect_timeout": timeout}
        self._connection_class = pool.connection_class
        self._timeout, self._load_script = timeout, pack("SCRIPT", "LOAD", script)
        self._idle: list[Any] = []
        self._left_alone_until = 0.0
        self.answering = True

    def run(self, commands: Sequence[Command], asking: bool = False) -> list[Any]:
        """For each command its reply, or the RedisError that took its place."""
        # Callers who queued behind one that timed out must not each wait a timeout of their own.
        if not self.answering and time.monotonic() < self._left_alone_until:
            return [redis.TimeoutError("Timeout a moment ago, so this request was not sent")] * len(commands)
        replies: list[Any] = []
        connection = None
        try:
            connection = self._connection()
            for start in range(0, len(commands), CHUNK):
                self._exchange(connection, commands[start : start + CHUNK], asking, replies)
                unknown = [i for i in range(start, len(replies)) if isinstance(replies[i], NoScriptError)]
                if unknown:  # a new or restarted server. These did not run, so it is safe to send them again.
                    connection.send_packed_command([self._load_script])
                    connection.read_response()
                    again = self._exchange(connection, [commands[i] for i in unknown], asking, [])
                    for i, reply in zip(unknown, again):
                        replies[i] = reply
        except BaseException as error:
            if connection:
                connection.disconnect()  # replies may still be on their way, and must not answer the next caller
            if not isinstance(error, RedisError):
                raise
            self.answering = False
            if isinstance(error, redis.TimeoutError):
                self._left_alone_until = time.monotonic() + self._timeout
            answered = [error if isinstance(reply, NoScriptError) else reply for reply in replies]
            return answered + [error] * (len(commands) - len(replies))
        self.answering = True
        self._idle.append(connection)
        return replies

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.disconnect()

    def _connection(self) -> Any:
        try:
            connection = self._idle.pop()
            # A socket that the server has closed must be noticed now: after sending, it is too late to know.
            if connection.pid == os.getpid() and not connection.can_read():
                return connection
            connection.disconnect()
        except (IndexError, RedisError):
            pass
        connection = self._connection_class(**self._settings)
        connection.connect()
        return connection

    @staticmethod
    def _exchange(connection: Any, commands: Sequence[Command], asking: bool, replies: list[Any]) -> list[Any]:
        before = pack("ASKING") if asking else b""
        connection.send_packed_command([b"".join([before + packed for _, packed in commands])])
        for _ in commands:
            if asking:
                connection.read_response()
            try:
                replies.append(connection.read_response(disable_decoding=True))
            except ReadOnlyError:  # a primary turned replica: a new connection may find its successor
                raise
            except ResponseError as error:
                replies.append(error)
        return replies


class Cluster:
    """Sends each command to the node that holds its key. A redirected command has not run, so it can be resent."""

    def __init__(self, client: Any, timeout: float, script: str) -> None:
        primaries = client.get_primaries()
        self._template = client.get_redis_connection(primaries[0]).connection_pool, timeout, script
        self._remap = client.nodes_manager.remap_host_port
        self._nodes: dict[Address, Node] = {}
        self._owners = {
            slot: self._node((owner.host, owner.port)) for slot, (owner, *_) in client.nodes_manager.slots_cache.items()
        }

    def run(self, commands: Sequence[Command]) -> list[Any]:
        replies: list[Any] = [None] * len(commands)
        routes = {i: (self._first_to_ask(key), False) for i, (key, _) in enumerate(commands)}
        for _ in range(1 + REDIRECTS):
            by_route = defaultdict(list)
            for i, route in routes.items():
                by_route[route].append(i)
            routes = {}
            for (node, asking), places in by_route.items():
                for i, reply in zip(places, node.run([commands[i] for i in places], asking)):
                    replies[i] = reply
                    if isinstance(reply, AskError):  # MOVED is for good, ASK for one command while a slot moves
                        owner, moved = self._node(self._remap(*reply.node_addr)), isinstance(reply, MovedError)
                        routes[i] = owner, not moved
                        if moved:
                            self._owners[reply.slot_id] = owner
            if not routes:
                break
        return replies

    def close(self) -> None:
        for node in list(self._nodes.values()):
            node.close()

    def _first_to_ask(self, key: str) -> Node:
        owner = self._owners.get(key_slot(encode(key)))
        if owner and owner.answering:
            return owner
        nodes = list(self._nodes.values())  # any of them will say who has taken over
        return next((node for node in nodes if node.answering), None) or random.choice(nodes)

    def _node(self, address: Address) -> Node:
        if address not in self._nodes:
            self._nodes[address] = Node(*self._template, host=address[0], port=address[1])
        return self._nodes[address]


def transport_for(client: object, timeout: float, script: str) -> Node | Cluster:
    if isinstance(client, redis.RedisCluster):
        return Cluster(client, timeout, script)
    if isinstance(client, redis.Redis):
        return Node(client.connection_pool, timeout, script)
    kind = f"{type(client).__module__}.{type(client).__name__}"  # not its repr: a URL may hold a password
    raise TypeError(f"client must be a redis.Redis or redis.RedisCluster (for acquire_async too), not a {kind}")
