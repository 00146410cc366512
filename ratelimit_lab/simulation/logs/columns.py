"""Which columns hold the time, the client and the cost."""

import re
from collections.abc import Sequence
from typing import Literal

from ratelimit_lab.simulation.logs.problems import LogError, quote

Choice = str | Sequence[str] | Literal[False] | None  # named by the user; False for none; None to find it

# For each role, patterns for its usual names, in lower case and without punctuation.
# A later pattern counts only if no column fits an earlier one: "host" may be the server's name.
USUAL = {
    "time": [
        r"(time|timestamp|datetime|date|ts|epoch|unix(time|timestamp)?|msec|时间|时间戳|日期"
        r"|time(local|iso8601|generated)|(event|log|arrival)(time|date)|(event|log|request)timestamp)"
        r"(utc|gmt|iso|epoch|unix)?(s|sec|seconds|ms|millis|us|ns)?",
        r"t|when|start(time|utc)?|edgestarttimestamp|(created|received|requested|logged|started|occurred)(at)?"
        r"|request(time|date|datetime)|请求时间|访问时间",
    ],
    "key": [
        r"key|apikey(id)?|(client|user|customer|tenant|account|caller|consumer|visitor)(id|name|key)?"
        r"|(c|client|remote|source|src|user|peer|real)?ip(addr|address)?|(client|remote)(addr|address|host)"
        r"|用户|用户id|客户端|客户端ip|ip地址",
        r"host|hostname|addr|address|remote|remoteuser|uid|email|(http)?(x)?forwardedfor|(http)?xrealip",
    ],
    "cost": [r"(request)?(cost|weight)"],
}
NOT_THE_CLIENTS = re.compile(r"server|host\.|dest|upstream|resp", re.IGNORECASE)
UNIT_IN_NAME = re.compile(r".*(?:time|timestamp|ts|epoch|unix)(ms|us|ns|millis)")


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def matching(role: str, columns: Sequence[str], choice: Choice = None) -> list[str]:
    """The columns that could be the ones meant."""
    if choice is not None:
        return [column for name in _names(role, choice) for column in _called(name, columns)]
    inner = {column: column.rpartition(".")[2] for column in columns if not NOT_THE_CLIENTS.search(column)}
    for pattern in USUAL[role]:
        for names in (zip(columns, columns), inner.items()):  # "request.remote_ip" counts by its last part
            if found := [column for column, name in names if re.fullmatch(pattern, plain(name))]:
                return found
    return []


def choose(role: str, columns: Sequence[str], choice: Choice) -> list[str]:
    """The columns for one role. Several are joined (time, key) or added up (cost)."""
    found = matching(role, columns, choice)
    if len(set(found)) < len(found):
        raise LogError(f"the column {quote(max(found, key=found.count))} appears twice: rename one")
    if choice is not None:
        for name in _names(role, choice):
            if len(called := _called(name, columns)) != 1:
                how_many = "several columns are" if called else "no column is"
                raise LogError(f"{role}={name!r}, but {how_many} called that; the file has {listed(columns)}")
    elif role == "time" and (parts := sorted(found, key=plain)) and [*map(plain, parts)] == ["date", "time"]:
        return parts
    elif len(found) > 1:
        raise LogError(f"the {role} could be any of {listed(found)}: choose one, as in {role}={found[0]!r}")
    if role == "time" and not found:
        raise LogError(f"no column has a usual name for the time: pass time= with one of {listed(columns)}")
    return found


def unit_of(column: str) -> str | None:
    """The unit that a name such as "time (ms)" gives."""
    named = UNIT_IN_NAME.fullmatch(plain(column))
    return named[1].replace("millis", "ms") if named else None


def listed(columns: Sequence[str], most: int = 30) -> str:
    return ", ".join(quote(column, 40) for column in columns[:most]) + (", …" if len(columns) > most else "")


def _names(role: str, choice: Choice) -> Sequence[str]:
    names = [] if choice is False else [choice] if isinstance(choice, str) else choice
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{role} must be a column's name or a list of names, not {choice!r}")
    return names


def _called(name: str, columns: Sequence[str]) -> list[str]:
    return [column for column in columns if column == name] or [
        column for column in columns if plain(column) == plain(name) != ""
    ]
