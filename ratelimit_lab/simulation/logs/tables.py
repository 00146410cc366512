"""CSV and its relatives. They are split line by line, so that one stray quote cannot swallow the rows after it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from ratelimit_lab.simulation.logs.columns import Choice, matching, plain
from ratelimit_lab.simulation.logs.files import Lines
from ratelimit_lab.simulation.logs.formats import Rows, picker
from ratelimit_lab.simulation.logs.problems import LogError, Skipped

Records = Iterator[tuple[int, str, list[str]]]

SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars", " ": "CSV with spaces"}
MOST_TITLES = 50  # lines above the header
TALLEST_ROW = 200  # lines, for a quoted cell with line breaks in it

_looks_like_time = re.compile(r"[\s\"'\[]*(\d[\d.,]*[\s\"]*$|.*\d:\d\d|\d+[-/.]\d+[-/.]\d)").match
_is_stamp = re.compile(r"[\s\[]*(\d.*\d:\d\d|\d{9})").match


class Table:
    def __init__(self, sample: list[tuple[int, str]], header: int, separator: str) -> None:
        self.name, self.separator = SEPARATORS[separator], separator
        self.header_at, line = sample[header]
        self.columns = _names(line, separator)
        # Some programs leave off a row's empty last cells. A short row is that only if it has company.
        widths = Counter(len(_split(line, separator) or ()) for _, line in sample[header + 1 :])
        usual = [width for width, rows in widths.items() if rows >= max(2, len(sample) / 20)]
        self._widths = {len(self.columns), *(width for width in usual if width < len(self.columns))}

    def rows(self, lines: Lines, wanted: list[str], skipped: Skipped) -> Rows:
        places = [self.columns.index(name) for name in wanted]
        pick, width, time_at, time_name = picker(places), len(self.columns), places[0], plain(wanted[0])
        widths = {usual for usual in self._widths if usual > max(places)}
        for number, line, cells in self._records(lines, time_at, skipped):
            if number <= self.header_at:
                if any(map(_is_stamp, cells)):  # anything else up here is a title
                    skipped.add(number, line, "it is above the header")
                continue
            if time_at >= len(cells) or not cells[time_at][:1].isdigit():
                if not "".join(cells).strip():
                    continue
                if not any(map(_looks_like_time, cells)) and time_name in map(plain, cells):  # two files, joined
                    if [*map(plain, _names(line, self.separator))] == [*map(plain, self.columns)]:
                        continue
                    raise LogError(f"line {number:,} starts a table with other columns: read the two separately")
            if len(cells) in widths or (len(cells) > width and not "".join(cells[width:]).strip()):
                yield number, line, pick(cells)
            else:
                skipped.add(number, line, f"{len(cells)} cells, where the header has {width}", line.count("\n") + 1)

    def _records(self, lines: Lines, time_at: int, skipped: Skipped) -> Records:
        separator = self.separator
        unclosed: list[str] = []
        opened_at = 0
        for number, line in lines:
            cells = _split(line, separator)
            if unclosed:
                if '"' in line and (closed := _split(whole := "\n".join([*unclosed, line]), separator)):
                    unclosed = []
                    yield opened_at, whole, closed
                    continue
                own = cells or line.split(separator)
                is_row = len(own) >= len(self.columns) and _looks_like_time(own[time_at])
                if not is_row and len(unclosed) < TALLEST_ROW:
                    unclosed.append(line)
                    continue
                yield from self._unpaired(opened_at, unclosed, skipped)
                unclosed = []
            if cells is not None:
                yield number, line, cells
            elif number <= self.header_at:
                yield number, line, line.split(separator)
            else:
                unclosed, opened_at = [line], number
        if unclosed:
            yield from self._unpaired(opened_at, unclosed, skipped)

    def _unpaired(self, number: int, lines: list[str], skipped: Skipped) -> Records:
        if self.separator == "\t" and len(lines) == 1:  # most programs write TSV with no quoting at all
            yield number, lines[0], lines[0].split("\t")
        else:
            skipped.add(number, lines[0], "its quotes do not pair up", len(lines))


def find_table(sample: list[tuple[int, str]], time: Choice) -> Table | None:
    """The table under the likeliest header: a row of names, best of all with a time and a client among them."""
    best: tuple[int, str] | None = None
    best_rank: tuple[int, ...] = ()
    for separator in SEPARATORS:
        rows = [_split(line, separator) or [] for _, line in sample[: MOST_TITLES + 20]]
        for index, (_, line) in enumerate(sample[:MOST_TITLES]):
            names = _names(line, separator)
            if any(map(_looks_like_time, names)) or (len(names) == 1 and any(mark in line for mark in ",\t;|")):
                continue
            has_time = bool(matching("time", names, time) or matching("time", names))
            is_data = [len(row) == len(names) and any(map(_looks_like_time, row)) for row in rows[index + 1 :]]
            if (has_time and any(is_data)) if separator == " " else has_time or (any(is_data) and len(names) > 1):
                tops_data = any(is_data[:1])
                rank = (has_time, separator != " ", any(is_data), bool(matching("key", names)), tops_data, len(names))
                if rank > best_rank:
                    best, best_rank = (index, separator), rank
    return Table(sample, *best) if best else None


def _split(line: str, separator: str) -> list[str] | None:
    """A line's cells, or None if its quotes do not pair up."""
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    try:
        return next(csv.reader([line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _names(line: str, separator: str) -> list[str]:
    names = [name.strip() for name in _split(line.removeprefix("#Fields:").lstrip("# "), separator) or ()]
    while names and not names[-1]:
        names.pop()
    return names
