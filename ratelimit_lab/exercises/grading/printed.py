"""What an answer prints. In the grading process, PRINTED stands in for stdout and stderr."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

MOST_CHARACTERS = 2000


class Printed(io.StringIO):
    """Drops what is written, except while listening."""

    room = 0

    def write(self, text: str) -> int:
        self.room -= super().write(text[: self.room])
        return len(text)

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Keep the start of what is printed here, in place of what was kept before."""
        self.seek(0)
        self.truncate()
        self.room = MOST_CHARACTERS
        try:
            yield
        finally:
            self.room = 0


PRINTED = Printed()
