"""Numbers, costs and clients, as files spell them."""

import re
from decimal import Decimal
from ipaddress import IPv6Address

from ratelimit_lab.simulation.logs.problems import BadValue, LogError, quote

DEAREST = 10**11  # so that the costs of the longest log add up within 64 bits

_PLAIN = re.compile(r"[-+]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([,.'’\s])\d{3}(?:\2\d{3}){0,8})(?:(?!\2)[.,](\d{1,30}))?")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WITH_PORT = re.compile(r"(\d+\.\d+\.\d+\.\d+):\d+|\[([0-9a-fA-F:.]+)\](?::\d+)?")


def number(text: str, decimal_marks: str) -> Decimal | None:
    """The number written, if any. 1,234 and 1.234 are read only where `decimal_marks` settles what they mean."""
    if either := _EITHER.fullmatch(text):
        if either[1] == "." and "." in decimal_marks:
            return Decimal(text)
        if either[1] == "," and "," not in decimal_marks:
            return Decimal(text.replace(",", ""))
        raise LogError(f"{quote(text)} may be a decimal or have a thousands separator: save it as plain digits")
    if _PLAIN.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return None


def read_cost(text: str, comma_is_decimal: bool) -> int:
    """One column's share of a cost, which may be 0."""
    text = text.strip()
    cost = int(text) if text.isdecimal() and len(text) < 20 else number(text, "," if comma_is_decimal else "")
    if cost is None or not 0 <= cost <= DEAREST or cost % 1:
        raise BadValue(f"the cost {quote(text)} is not a whole number from 1 to {DEAREST:,}")
    return int(cost)


class Clients(dict[str, str]):
    """From what the file says to the client's name. One address is one client, whatever its port or spelling."""

    def __init__(self) -> None:
        self._first_spelling: dict[str, str] = {}

    def __missing__(self, text: str) -> str:
        name = identity = text.strip()
        if name in ("", "-"):
            raise BadValue("it names no client")
        if ":" in name:
            if ported := _WITH_PORT.fullmatch(name):
                name = ported[1] or ported[2]
            identity = _address(name)
        self[text] = client = self._first_spelling.setdefault(identity, name)
        return client


def _address(name: str) -> str:
    try:
        address = IPv6Address(name)
    except ValueError:
        return name
    return str(address.ipv4_mapped or address)
