"""Sending commands to Redis at most once, and waiting only so long.

redis-py resends a command whose reply is late, and a script that is resent charges twice. So we borrow
only a client's settings, and open connections of our own that never retry.
"""

import os
import random
import select
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import redis
from redis.crc import key_slot
from redis.exceptions import AskError, MovedError, NoScriptError, ReadOnlyError, RedisError, ResponseError

CHUNK = 250  # commands in one write, so that a big batch neither hogs the server nor outlasts the timeout
REDIRECTS = 5
PATIENT_SETTINGS = ("retry", "health_check", "maint", "orig_", "oss_")  # these resend, or lengthen timeouts

Command = tuple[str, bytes]  # a key that it touches, and the command as `pack` returns it
Parse = Callable[[Any], object]  # applied to each reply as it comes, while the server works on the next
Address = tuple[str, int]


def encode(word: str) -> bytes:
    return word.encode("utf-8", "surrogatepass")


def pack_words(words: Sequence[str]) -> bytes:
    packed = b""
    for word in words:
        encoded = encode(word)
        packed += b"$%d\r\n%b\r\n" % (len(encoded), encoded)
    return packed


def pack(*words: str) -> bytes:
    """A command in Redis's wire format."""
    return b"*%d\r\n" % len(words) + pack_words(words)


ASKING = pack("ASKING")


class Line:
    """One open redis-py connection."""

    def __init__(self, connection: Any) -> None:
        connection.connect()
        self.connection = connection
        self.has_spoken: Callable[[], object] = connection.can_read  # since its last reply, if only to hang up
        # can_read takes a sixth of a decision's time. Only Windows and the emulator have to use it.
        if isinstance(connection._sock, socket.socket) and hasattr(select, "poll"):
            watch = select.poll()
            watch.register(connection._sock, select.POLLIN)
            self.has_spoken = partial(watch.poll, 0)

    def exchange(self, commands: Sequence[Command], parse: Parse, asking: bool, replies: list[Any]) -> bool:
        """Send `commands` in one write, and add to `replies` as they come. True if the server lacks the script."""
        packed, lacks_script = bytearray(), False
        for _, command in commands:
            packed += ASKING + command if asking else command
        self.connection.send_packed_command([bytes(packed)], check_health=False)
        for _ in commands:
            if asking:
                self.connection.read_response()
            try:
                replies.append(parse(self.connection.read_response(disable_decoding=True)))
            except ReadOnlyError:  # a primary turned replica: a new connection may find its successor
                raise
            except ResponseError as error:
                replies.append(error)
                lacks_script |= isinstance(error, NoScriptError)
        return lacks_script


class Node:
    """One server, reached with the settings of a redis-py connection pool."""

    def __init__(self, pool: Any, timeout: float, script: str, **address: Any) -> None:
        kept = {name: value for name, value in pool.connection_kwargs.items() if not name.startswith(PATIENT_SETTINGS)}
        self._settings = kept | address | {"socket_timeout": timeout, "socket_connect_timeout": timeout}
        self._connection_class = pool.connection_class
        self._timeout, self._load_script = timeout, pack("SCRIPT", "LOAD", script)
        self._idle: list[Line] = []
        self._left_alone_until = 0.0
        self.answering = True

    def run(self, commands: Sequence[Command], parse: Parse, asking: bool = False) -> list[Any]:
        """For each command its parsed reply, or the RedisError that took its place."""
        # Callers who queued behind one that timed out must not each wait a timeout of their own.
        if not self.answering and time.monotonic() < self._left_alone_until:
            return [redis.TimeoutError("Timeout a moment ago, so this request was not sent")] * len(commands)
        replies: list[Any] = []
        line = None
        try:
            line = self._line()
            while (start := len(replies)) < len(commands):
                if line.exchange(commands[start : start + CHUNK], parse, asking, replies):
                    # A new or restarted server. These did not run, so it is safe to send them again.
                    unknown = [i for i in range(start, len(replies)) if isinstance(replies[i], NoScriptError)]
                    line.connection.send_packed_command([self._load_script])
                    line.connection.read_response()
                    again: list[Any] = []
                    line.exchange([commands[i] for i in unknown], parse, asking, again)
                    for i, reply in zip(unknown, again):
                        replies[i] = reply
        except BaseException as error:
            if line:
                line.connection.disconnect()  # replies may still be on their way, and must not answer the next caller
            if not isinstance(error, RedisError):
                raise
            self.answering = False
            if isinstance(error, redis.TimeoutError):
                self._left_alone_until = time.monotonic() + self._timeout
            answered = [error if isinstance(reply, NoScriptError) else reply for reply in replies]
            return answered + [error] * (len(commands) - len(replies))
        self.answering = True
        self._idle.append(line)
        return replies

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for line in idle:
            line.connection.disconnect()

    def _line(self) -> Line:
        try:
            line = self._idle.pop()
            # A socket that the server has closed must be noticed now: after sending, it is too late to know.
            if line.connection.pid == os.getpid() and not line.has_spoken():
                return line
            line.connection.disconnect()
        except (IndexError, RedisError):
            pass
        return Line(self._connection_class(**self._settings))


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

    def run(self, commands: Sequence[Command], parse: Parse) -> list[Any]:
        replies: list[Any] = [None] * len(commands)
        routes = {i: (self._first_to_ask(key), False) for i, (key, _) in enumerate(commands)}
        for _ in range(1 + REDIRECTS):
            by_route = defaultdict(list)
            for i, route in routes.items():
                by_route[route].append(i)
            routes = {}
            for (node, asking), places in by_route.items():
                for i, reply in zip(places, node.run([commands[i] for i in places], parse, asking)):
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
