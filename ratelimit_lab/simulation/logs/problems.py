"""What can go wrong with a log, and the count of lines that it cost."""

from dataclasses import dataclass


class LogError(ValueError):
    """The file cannot be read, or could be read in more than one way."""


class LogWarning(UserWarning):
    """The file was read, but something about it changes what the result means."""


class BadValue(Exception):
    """One line is unreadable. The rest of the file may be fine."""


@dataclass
class Skipped:
    count: int = 0
    first: str = ""

    def add(self, number: int, line: str, reason: object, lines: int = 1) -> None:
        self.count += lines
        self.first = self.first or f"line {number:,} ({reason}): {quote(line)}"


def quote(text: str, longest: int = 160) -> str:
    """A piece of the file, fit for a message: short, and with no control character left raw."""
    text = text.strip("\r\n")
    return repr(text if len(text) <= longest else text[:longest] + "…")
