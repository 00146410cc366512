"""Showing the package's real source in a lesson."""

import inspect
import textwrap
from pathlib import Path
from typing import Any

from IPython.display import Markdown


class Source(Markdown):
    """Code as a Markdown block, which JupyterLab highlights in either theme, trusted or not."""

    def __repr__(self) -> str:
        return "<source code>"


def show_source(*parts: Any, language: str = "python") -> Source:
    """Show classes, functions, files (as Paths) or plain text, one after another."""
    code = "\n\n".join(textwrap.dedent(_text(part)).strip("\n") for part in parts)
    fence = "`" * max(3, code.count("`") + 1 if "```" in code else 3)
    return Source(data=f"{fence}{language}\n{code}\n{fence}")


def _text(part: Any) -> str:
    if isinstance(part, Path):
        return part.read_text(encoding="utf-8")
    return part if isinstance(part, str) else inspect.getsource(part)
