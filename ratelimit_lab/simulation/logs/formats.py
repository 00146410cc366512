"""Logs in which each line stands alone: web servers' access logs, and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, Protocol

from ratelimit_lab.simulation.logs.files import Lines
from ratelimit_lab.simulation.logs.problems import Skipped

Rows = Iterator[tuple[int, str, Sequence[str]]]  # a line's number, its text, and the values wanted from it


class Format(Protocol):
    name: str
    columns: list[str]

    def rows(self, lines: Lines, wanted: list[str], skipped: Skipped) -> Rows:
        """Every line either becomes a row or is added to `skipped`, unless it is a title or a header."""


def picker(places: list[int]) -> Callable[[Sequence[str]], Sequence[str]]:
    """Picks those places out of a row. For a single place, itemgetter would give a bare value."""
    return itemgetter(*places) if len(places) > 1 else itemgetter(slice(places[0], places[0] + 1))


_QUOTED = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_STAMP = r'(?<=\[)\d\d/\w{3}/\d{4}:[^\]]*\]\ "'
_COMMON = re.compile(
    rf"""\s*+(?:|[\w.-]++:\d++\ )                        # Apache's vhost_combined starts with host:port
    (?P<client>[^\s,"]++(?:,\ ?[^\s,"]++)*+)
    \s++(?:-|[^\s"]++(?=\s++\S++\s++\[))                 # with a real identity here, the user is one word
    \s++(?P<user>[^\[]+?)
    \s++\[(?P<time>[^\]]++)\]
    (?!(?:[^\[]*+\[)+?{_STAMP})                          # a second stamp means a line was cut short
    \s++"(?P<request>{_QUOTED}|.*?(?="\ \d{{3}}\ ))"     # old servers leave quotes unescaped
    \s++(?P<status>\d{{3}}|-)\s++(?P<bytes>\d++|-)(?!\S)""",
    re.VERBOSE,
)
_COMBINED = re.compile(
    rf"""{_COMMON.pattern}
    (?:\s++"(?P<referer>{_QUOTED})"\s++"(?P<agent>{_QUOTED})"(?:\s++"(?P<forwarded_for>{_QUOTED})")?(?!\S))?""",
    re.VERBOSE,
)


class AccessLog:
    """The common and combined formats of nginx and Apache, with any further fields after them."""

    name = "access log"

    def __init__(self) -> None:
        self.columns = list(_COMBINED.groupindex)

    @staticmethod
    def fits(line: str) -> bool:
        return _COMMON.match(line) is not None

    def rows(self, lines: Lines, wanted: list[str], skipped: Skipped) -> Rows:
        pattern = _COMMON if set(wanted) <= set(_COMMON.groupindex) else _COMBINED  # the shorter is quicker
        pick = picker([pattern.groupindex[name] - 1 for name in wanted])
        for number, line in lines:
            if fields := pattern.match(line):
                yield number, line, pick(fields.groups(""))
            elif len(re.findall(_STAMP, line)) > 1:
                skipped.add(number, line, "two requests run together")
            else:
                skipped.add(number, line, "not a whole common or combined log line")


_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode  # as text, no digit is lost


class JsonLines:
    """One object a line. A nested field is named by its path, as in "request.remote_ip"."""

    name = "JSON Lines"

    def __init__(self, sample: list[str]) -> None:
        self._paths = {".".join(path): path for line in sample for path in _paths(_object(line) or {})}
        self.columns = list(self._paths)

    @staticmethod
    def fits(line: str) -> bool:
        return _object(line) is not None

    def rows(self, lines: Lines, wanted: list[str], skipped: Skipped) -> Rows:
        paths = [self._paths[name] for name in wanted]
        for number, line in lines:
            if (record := _object(line)) is None:
                skipped.add(number, line, "not one whole JSON object")
            else:
                yield number, line, [_text_at(record, path) for path in paths]


def _object(line: str) -> dict[str, Any] | None:
    try:
        record = _decode(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _paths(record: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _paths(value, (*above, name))
        elif not isinstance(value, list):
            yield (*above, name)


def _text_at(value: Any, path: tuple[str, ...]) -> str:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
