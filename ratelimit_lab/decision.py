from typing import NamedTuple


class Decision(NamedTuple):
    """The answer to one request. It is true if the request was admitted."""

    allowed: bool
    remaining: int  # further requests of cost 1 that fit right now
    retry_after: float  # seconds until a refused request fits; inf if it never can
    delay: float  # seconds that an admitted request must wait its turn

    def __bool__(self) -> bool:
        return self.allowed
