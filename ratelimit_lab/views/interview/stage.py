"""A card of the mock interview, which follows its progress."""

from collections.abc import Callable

import ipywidgets as widgets

from ratelimit_lab.views.interview.parts import Panel
from ratelimit_lab.views.interview.timer import Timer

Contents = Callable[[], list[widgets.Widget]]


class Stage(Panel):
    """Shows `contents()`, and again whenever `state()` has changed."""

    def __init__(self, title: str, timer: Timer | None, state: Callable[[], object], contents: Contents) -> None:
        super().__init__(title, [timer] if timer else [])
        self.timer, self._state, self._contents = timer, state, contents
        self._shown: object = ...
        self.refresh()

    def refresh(self) -> None:
        if self.timer:
            self.timer.refresh()
        if (state := self._state()) != self._shown:
            self._shown = state
            self.show(*self._contents())
