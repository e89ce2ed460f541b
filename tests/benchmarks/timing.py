"""Clocks, and the figures that measuring functions yield."""

import os
import re
import resource
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ON_PROCESSOR_TIME = "MARCHLAND_BENCHMARK_CPU"
clock = time.thread_time if os.environ.get(ON_PROCESSOR_TIME) else time.perf_counter


@dataclass(frozen=True)
class Figure:
    row: str
    value: float
    unit: str = "s"
    """Seconds are shown as milliseconds when they are few."""
    remark: str = ""
    """Shown under the table."""
    estimated: bool = False

    def __str__(self):
        value, unit = (
            (1000 * self.value, "ms") if self.unit == "s" and self.value < 1 else (self.value, self.unit)
        )
        return f"{'≈ ' * self.estimated}{value:,.{int(value < 10)}f} {unit}".rstrip()


def timed(work):
    start = clock()
    work()
    return clock() - start


def median_time(work, seconds=1.0, most=40):
    """Of as many runs as fit into the time, after one that fills the caches. Slow work runs just twice."""
    first = timed(work)
    return float(
        np.median([timed(work) for _ in range(int(np.clip(seconds / first, 1 + 2 * (first < 1), most)))])
    )


def peak_memory(row):
    """Of this process so far. On Linux, `getrusage` would count the peak of the one that started it."""
    if (status := Path("/proc/self/status")).exists():
        return Figure(row, int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6, "MB")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Figure(row, peak / 1e6, "MB")
