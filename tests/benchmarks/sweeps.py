"""The speed of a sweep, and of a slider while A is on show."""

from dataclasses import replace

import numpy as np

from marchland.planning.sweeps import Plan, Subject, run_sweep
from tests.benchmarks.timing import report, report_times, settle, slide, timed


def measure_sweep(world):
    vary = {"radius_sq_city": range(1, 41), "size_effect": range(10)}
    plan = Plan([Subject("", replace(world, history="rebuild"))], vary)
    for title, jobs, target in (("with the start of its pool", None, "3 s"), ("in one process", 1, "")):
        seconds = [timed(lambda jobs=jobs: run_sweep(plan, jobs)) for _ in range(3)]
        report(f"Sweep of 400 settings, {title}", f"{np.median(seconds):.2f} s", target)


def measure_comparing(window):
    window.panels.reveal("compare")
    panel = window.panels.compare
    panel.pin.click()
    for switch in panel.modes.values():
        switch.click()
        settle(window)
        steps, _ = slide(window, "size_effect", range(11))
        report_times(f"Slider step to frame, comparing: {switch.text().lower()}", steps, "16 ms")
    panel.unpin.click()
    window.panels.reveal("tile")
