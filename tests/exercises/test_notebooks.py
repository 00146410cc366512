"""The notebooks hold copies of the starters, which must not drift from the exercises."""

import ast
from pathlib import Path

import nbformat
import pytest

from ratelimit_lab import exercises

FOLDER = Path(__file__).parents[2] / "notebooks" / "interview"


@pytest.mark.parametrize(
    ("notebook", "names", "get"),
    [("1_coding", exercises.names(), exercises.get), ("2_bug_hunts", exercises.hunt_names(), exercises.hunt)],
)
def test_each_has_a_heading_that_chapters_can_link_to_and_its_starter(notebook, names, get):
    cells = [cell.source for cell in nbformat.read(FOLDER / f"{notebook}.ipynb", 4).cells]
    assert [cell.removeprefix("### ") for cell in cells if cell.startswith("### ")] == names
    for name in names:
        cell = next(cell for cell in cells[cells.index(f"### {name}") :] if f'("{name}").check(' in cell)
        assert ast.unparse(ast.parse(get(name).starter)) in ast.unparse(ast.parse(cell))
