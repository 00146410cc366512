"""Reading and sweeping a large log. For another size: python -m tests.benchmarks.bench_logs 10000000"""

import json
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path

from ratelimit_lab.simulation.logs import example_log, read_log
from ratelimit_lab.simulation.sweep import sweep
from tests.benchmarks.timing import Row

MILLION = 1_000_000


def write_log(path, lines):
    """The example morning on day after day, with new shoppers each day."""
    morning = example_log().read().decode().rpartition("\n")[0]

    def days():
        for day in count():
            text = morning.replace("12/Mar/2026", f"{date(2026, 3, 12) + timedelta(day):%d/%b/%Y}")
            text = text.replace("198.18.", f"10.{day % 256}.").replace("2001:db8:0:", f"2001:db8:{day:x}:")
            yield from text.splitlines()

    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in islice(days(), lines))


def measure(path):
    """Runs in a process of its own, so that the peak memory is this work's alone."""
    import resource

    def megabytes():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    started = time.process_time()
    log = read_log(path)
    figures = {"read": time.process_time() - started, "read_memory": megabytes()}
    started = time.process_time()
    sweep(log)
    print(json.dumps(figures | {"sweep": time.process_time() - started, "sweep_memory": megabytes()}))


def rows(lines=MILLION):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "access.log")
        write_log(path, lines)
        code = "import sys; from tests.benchmarks.bench_logs import measure; measure(sys.argv[1])"
        output = subprocess.check_output([sys.executable, "-c", code, path], cwd=Path(__file__).parents[2])
    figures, scale = json.loads(output), lines / MILLION
    yield Row(f"read_log, {lines:,} lines of a combined log, CPU time", figures["read"], "s", at_most=5 * scale)
    yield Row("read_log, peak memory", figures["read_memory"], "MB", at_most=1000 * scale)
    yield Row("10 by 10 sweep of that log, CPU time", figures["sweep"], "s", at_most=20 * scale)
    yield Row("read_log and sweep, peak memory", figures["sweep_memory"], "MB", at_most=1000 * scale)


if __name__ == "__main__":
    for row in rows(*map(int, sys.argv[1:])):
        print(f"{row.what}: {row.ours:,.1f} {row.unit} (target {row.at_most:,g})")
