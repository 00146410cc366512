"""Times, as files spell them, to microseconds since 1970. Nothing is guessed, which rules out lenient parsers."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ratelimit_lab.algorithms.units import SECOND
from ratelimit_lab.simulation.logs.problems import BadValue, LogError, quote
from ratelimit_lab.simulation.logs.values import number

MINUTE = 60 * SECOND
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
# Epoch times run from 1979 to 2103. Under 1,000 times apart, so a number's size gives its unit.
EARLIEST, LATEST = 300_000_000, 4_200_000_000
SPREADSHEET_DAYS = range(29_000, 74_000)  # the same years, as a spreadsheet counts them
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

_EPOCH, _ZONELESS_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1), timedelta(0, 0, 1)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?")
_EPOCH_SECONDS = re.compile(r"(1\d{9})(?:\.(\d{1,6}))?")
_DATE_AND_CLOCK = re.compile(
    r"\[?(?P<date>\d\d/\w{3}/\d{4}|.{6,40}?)(?:,?\s+(?:at )?|[T:_])"
    r"(?P<hour>\d\d?)(?P<minute>:\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[AP]M)?"
    r"\s*(?:(?:UTC|GMT)?(?P<offset>[-+]\d\d(?::?\d\d)?)(?: [A-Z]{3,5})?|(?P<utc>Z|UTC|GMT))?\]?",
    re.IGNORECASE,
)
_SECONDS = {f"{second:02}": second * SECOND for second in range(60)}
_COMPACT = re.compile(r"((?:19|20)\d{6})[T_ ]?(\d{6}(?:\.\d+)?(?:Z|[-+]\d{4})?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")


class OrderNeeded(LogError):
    """A date such as 01/02/2024, in a file whose order of day and month is not known yet."""


class Stamps:
    """Reads one file's times."""

    def __init__(self, unit: str | None, dayfirst: bool | None, timezone: str | None) -> None:
        if unit not in (None, *NANOSECONDS):
            raise ValueError(f"unit must be 's', 'ms', 'us' or 'ns', not {unit!r}")
        if dayfirst not in (None, True, False):
            raise TypeError(f"dayfirst must be True or False, not {dayfirst!r}")
        try:
            self.zone = None if timezone is None else ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"timezone must be a name such as 'UTC' or 'Europe/London', not {timezone!r}") from None
        self.unit, self.dayfirst = unit, dayfirst
        self.zoned = self.zoneless = self.at_clock_change = ""  # an example of each kind, once one is seen
        # The last stamp's text before and after its seconds, the length of those two, and when its minute began.
        self._last_minute: tuple[str, str, int, int] | None = None

    def settle_unit(self, sample: list[str], named: str | None) -> None:
        """Numbers too small to be epoch times count from the log's start: in seconds, unless the header says."""
        small, epoch_from = [], EARLIEST * 10**9 // NANOSECONDS[named or "s"]
        for text in sample:
            with suppress(LogError):
                if (value := number(text.strip(), ".,")) is not None and value < epoch_from:
                    small.append(value)
        if self.unit or len(small) <= sum(any(map(str.isdigit, text)) for text in sample) / 2:
            return
        if not named and (int(min(small)) in SPREADSHEET_DAYS or min(small) > 19_790_000):
            raise LogError(
                f"times such as {min(small)} may be seconds or a spreadsheet's dates: "
                "pass unit='s' if they are seconds, or else save them as 2026-03-14 09:26:53"
            )
        self.unit = named or "s"

    def settle_order(self, stamps: Iterable[str], doubt: OrderNeeded) -> None:
        """A 13 or more in the first place, or in the second, gives the order of day and month away."""
        orders = set()
        for text in stamps:
            if (parts := _YEAR_LAST.match(text.strip(" ["))) and len(parts[4]) == 4:
                orders |= {dayfirst for dayfirst, day in ((True, parts[1]), (False, parts[3])) if int(day) > 12}
        if len(orders) != 1:
            raise LogError(str(doubt)) from None
        self.dayfirst, self._last_minute = orders.pop(), None

    def read(self, text: str) -> int:
        text = text.strip()
        if self._last_minute:  # a log's next stamp mostly differs from its last in the seconds alone
            before, after, length, start = self._last_minute
            seconds = text.removeprefix(before).removesuffix(after)
            whole, point, fraction = seconds.partition(".")
            if len(text) - len(seconds) == length and whole in _SECONDS and (not point or fraction.isdecimal()):
                return start + _SECONDS[whole] + (int(fraction[:6].ljust(6, "0")) if point else 0)
        if not self.unit and (epoch := _EPOCH_SECONDS.fullmatch(text)):  # the commonest number, the quick way
            self.zoned = text
            return int(epoch[1] + (epoch[2] or "").ljust(6, "0"))
        try:
            if _ISO.fullmatch(text):
                return self._from_iso(text, text)
            if ":" in text:
                return self._from_date_and_clock(text)
            if compact := _COMPACT.fullmatch(text):
                return self._from_iso(f"{compact[1]}T{compact[2]}", text)
            return self._from_number(text)
        except LogError:
            raise
        except ValueError:
            raise BadValue(f"{quote(text)} is not a date with a time of day, or has an unknown time zone") from None

    def _from_iso(self, iso: str, text: str) -> int:
        moment = datetime.fromisoformat(iso)
        if not 1969 <= moment.year < 2200:
            raise BadValue(f"the year of {quote(text)} is not believable")
        if moment.tzinfo:
            self.zoned = text
        elif self.zone:
            moment = moment.replace(tzinfo=self.zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                self.at_clock_change = text
        else:
            self.zoneless = text
            return (moment - _ZONELESS_EPOCH) // _MICROSECOND
        return (moment - _EPOCH) // _MICROSECOND

    def _from_date_and_clock(self, text: str) -> int:
        if not (parts := _DATE_AND_CLOCK.fullmatch(text)):
            raise ValueError(text)
        day, hour, minute, second, half, offset, utc = parts.groups("")
        if half:
            if int(hour) > 12:
                raise ValueError(text)
            hour = str(int(hour) % 12 + (12 if half.upper() == "PM" else 0))
        zone = offset or ("Z" if utc else "")
        time = self._from_iso(f"{_iso_date(day, self.dayfirst)}T{hour:0>2}{minute}:{second or '00'}{zone}", text)
        if second:
            before, after = text[: parts.start("second")], text[parts.end("second") :]
            self._last_minute = before, after, len(before + after), time - time % MINUTE
        return time

    def _from_number(self, text: str) -> int:
        value = int(text) if text.isdecimal() and len(text) < 30 else number(text, ".,")
        if value is None:
            raise BadValue(f"{quote(text)} is not a date with a time of day" if text else "it has no time")
        for nanoseconds in [NANOSECONDS[self.unit]] if self.unit else NANOSECONDS.values():
            time = int(value * nanoseconds + 500) // 1000
            if (-LATEST if self.unit else EARLIEST) * SECOND <= time < LATEST * SECOND:
                break
        else:
            raise BadValue(f"{quote(text)} is not an epoch time; for another kind of number, pass unit=")
        last_digit = 0 if isinstance(value, int) else int(value.as_tuple().exponent)
        if "E" in text and not self.unit and 10**last_digit * nanoseconds > NANOSECONDS["s"]:
            raise LogError(f"a spreadsheet has rounded the time to {quote(text)}: use the original file")
        self.zoned = text
        return time


@lru_cache(maxsize=4096)
def _iso_date(text: str, dayfirst: bool | None) -> str:
    if parts := _YEAR_LAST.fullmatch(text):
        day, mark, month, year = parts.groups()
        if dayfirst is None and (len(year) == 2 or (mark != "." and int(day) != int(month))):
            raise OrderNeeded(f"the day could come first or second in {quote(text)}: pass dayfirst=True or False")
        if dayfirst is False:
            day, month = month, day
    elif parts := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        year, month, day = parts.groups()
    else:
        # The month is a word. strptime would expect it in this machine's language.
        words = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", text.lower())
        first, second, year = re.split(r"[-/,. ]+", words)
        day, word = (first, second) if first.isdecimal() else (second, first)
        (month,) = [str(place) for place, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word)]
        if len(day) == 4:
            day, year = year, day
    full_year = datetime.strptime(year, "%y").year if len(year) == 2 else int(year)
    return date(full_year, int(month), int(day)).isoformat()
