"""What a notebook must be like as it is stored."""

import re

import nbformat
import pytest

from ratelimit_lab.launch import course_folder

NOTEBOOKS = sorted([*course_folder().glob("*.ipynb"), *course_folder().glob("interview/*.ipynb")])
REPOSITORY = course_folder().parent


def cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def prose(path):
    return (
        "\n".join(cell.source for cell in cells(path, "markdown"))
        if path.suffix == ".ipynb"
        else path.read_text("utf-8")
    )


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_reads_well_without_running(path):
    code = cells(path, "code")
    kinds = {kind for cell in code for output in cell.outputs for kind in output.get("data", {})}
    assert not [kind for kind in kinds if kind.startswith("application/vnd") or "svg" in kind]
    assert "image/png" in kinds or path.parent.name == "interview"
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert path.stat().st_size < 1_000_000


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_nbval_compares_nine_cells_in_ten(path):
    code = cells(path, "code")
    opted_out = [cell for cell in code if re.search(r"(?i)nbval.(ignore|skip)", f"{cell.source} {cell.metadata}")]
    assert len(opted_out) < len(code) / 10


@pytest.mark.parametrize(
    "path", [*NOTEBOOKS, REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    broken = []
    for file, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(path)):
        target = path.parent / file if file else path
        if not target.exists() or (heading and heading not in anchors(target)):
            broken.append(f"{file}#{heading}")
    assert not broken


def anchors(path):
    headings = [heading.replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.+)$", prose(path))]
    return headings if path.suffix == ".ipynb" else [re.sub(r"[^\w-]", "", heading.lower()) for heading in headings]
