"""CSV and its relatives. They are split line by line, so that one stray quote cannot swallow the rows after it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from ratelimit_lab.simulation.logs.columns import Choice, matching, plain
from ratelimit_lab.simulation.logs.files import Lines
from ratelimit_lab.simulation.logs.formats import Rows
from ratelimit_lab.simulation.logs.problems import Skipped

Records = Iterator[tuple[int, str, list[str]]]

SEPARATORS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars", " ": "CSV with spaces"}
MOST_TITLES = 50  # lines above the header
TALLEST_ROW = 200  # lines, for a quoted cell with line breaks in it

_looks_like_time = re.compile(r"[\s\"'\[]*(\d[\d.,]*[\s\"]*$|.*\d:\d\d|\d+[-/.]\d+[-/.]\d)").match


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
        width, time_at, time_name = len(self.columns), places[0], plain(wanted[0])
        widths = {usual for usual in self._widths if usual > max(places)}
        for number, line, cells in self._records(lines, time_at, skipped):
            stamp = cells[time_at] if time_at < len(cells) else ""
            if number <= self.header_at and (len(cells) < width or not _looks_like_time(stamp) or _is_title(cells)):
                continue
            if not stamp[:1].isdigit():
                if not "".join(cells).strip():
                    continue
                if plain(stamp) == time_name and _names(line, self.separator) == self.columns:
                    continue  # the header again, where two files were joined
            if len(cells) in widths or (len(cells) > width and not "".join(cells[width:]).strip()):
                yield number, line, [cells[place] for place in places]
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
            elif number > self.header_at:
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
    best, best_rank = None, (False, False, False, 0)
    for index, (_, line) in enumerate(sample[:MOST_TITLES]):
        for separator in SEPARATORS:
            names = _names(line, separator)
            below = [_split(row, separator) or [] for _, row in sample[index + 1 : index + 20]]
            has_time = bool(matching("time", names, time) or matching("time", names))
            has_data = any(len(row) == len(names) and any(map(_looks_like_time, row)) for row in below)
            if any(map(_looks_like_time, names)) or (len(names) == 1 and any(mark in line for mark in ",\t;|")):
                continue
            if has_data if separator == " " else has_time or (has_data and len(names) > 1):
                rank = (has_time, separator != " ", bool(matching("key", names)), len(names))
                if rank > best_rank and (has_time or separator != " "):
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


def _is_title(cells: list[str]) -> bool:
    """A spreadsheet pads a title with empty cells."""
    return sum(bool(cell.strip()) for cell in cells) == 1 and not cells[0][:1].isdigit()
