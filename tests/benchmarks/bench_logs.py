"""Reading and sweeping three shapes of log. For another size: python -m tests.benchmarks.bench_logs 10000000"""

import json
import subprocess
import sys
import tempfile
import time
from datetime import date, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from random import Random

from ratelimit_lab.simulation.logs import example_log, read_log
from ratelimit_lab.simulation.sweep import sweep
from tests.benchmarks.timing import Row

MILLION = 1_000_000


def shop():
    """The example morning on day after day, with new shoppers each day. Its stamps are whole seconds."""
    morning = example_log().read().decode().rpartition("\n")[0]
    for day in count():
        text = morning.replace("12/Mar/2026", f"{date(2026, 3, 12) + timedelta(day):%d/%b/%Y}")
        text = text.replace("198.18.", f"10.{day % 256}.").replace("2001:db8:0:", f"2001:db8:{day:x}:")
        yield from text.splitlines()


def distinct_stamps():
    """The same, with each request at a microsecond of its own."""
    random = Random(0)
    for line in shop():
        yield line.replace(" +0000]", f".{random.randrange(MILLION):06} +0000]")


def busy_clients():
    """Five clients, at 1 to 16 requests a second and at random microseconds, send nine lines in ten."""
    random, paces, now = Random(0), [1, 2, 4, 8, 16], datetime(2026, 3, 12)
    for line in shop():
        now += timedelta(seconds=random.expovariate(sum(paces) / 0.9))
        client = f"192.0.2.{random.choices(paces, paces)[0]}" if random.random() < 0.9 else line.partition(" ")[0]
        yield f"{client} - - [{now:%d/%b/%Y:%H:%M:%S.%f} +0000]{line.partition(']')[2]}"


SHAPES = {"the shop": shop, "every stamp different": distinct_stamps, "five busy clients": busy_clients}


def measure(path):
    """Runs in a process of its own, so that the peak memory is this work's alone."""
    import resource

    started = time.process_time()
    log = read_log(path)
    read = time.process_time()
    sweep(log)
    swept = time.process_time()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(json.dumps([read - started, swept - read, megabytes]))


def rows(lines=MILLION):
    scale = lines / MILLION
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "access.log")
            with path.open("w") as file:
                file.writelines(f"{line}\n" for line in islice(shape(), lines))
            code = "import sys; from tests.benchmarks.bench_logs import measure; measure(sys.argv[1])"
            output = subprocess.check_output([sys.executable, "-c", code, path], cwd=Path(__file__).parents[2])
        reading, sweeping, megabytes = json.loads(output)
        yield Row(f"{lines:,} lines, {name}: read_log, CPU time", reading, "s", at_most=5 * scale)
        yield Row(f"{lines:,} lines, {name}: 10 by 10 sweep, CPU time", sweeping, "s", at_most=20 * scale)
        yield Row(f"{lines:,} lines, {name}: peak memory of both", megabytes, "MB", at_most=1000 * scale)


if __name__ == "__main__":
    for row in rows(*map(int, sys.argv[1:])):
        print(f"{row.what}: {row.ours:,.1f} {row.unit} (target {row.at_most:,g})")
