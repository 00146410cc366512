"""python -m tests.benchmarks [AREA ...]: print a Markdown table for each bench_AREA.py."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

AREAS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def figure(value, unit):
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def line(row):
    beside = "" if row.theirs is None else f"{row.beside}: {figure(row.theirs, row.unit)}"
    ratio = "" if row.theirs is None else f"{row.theirs / row.ours:.2f}×"
    targets = [f"{row.times_better:g}×"] if row.times_better else []
    targets += [f"≤ {row.at_most:g} {row.unit}"] if row.at_most else []
    target = ", ".join(targets) + ("" if row.met else " **missed**")
    return f"| {row.what} | {figure(row.ours, row.unit)} | {beside} | {ratio} | {target} |"


if unknown := set(sys.argv[1:]) - set(AREAS):
    sys.exit(f"there is no benchmark {min(unknown)!r}; there are {', '.join(AREAS)}")
match sys.argv[1:] or AREAS:
    case [area]:
        print(f"\n### {area}\n\n| What | Ours | Beside | Better by | Target |\n|---|--:|---|--:|---|")
        for row in import_module(f"tests.benchmarks.bench_{area}").rows():
            print(line(row), flush=True)
    case areas:
        for area in areas:  # in a shared process, a peer ran a fifth slower after the browser's turn
            subprocess.run([sys.executable, "-m", __package__, area], check=True)
