"""Prints Marchland's speed on one game, beside its targets.

    python -m tests.benchmarks.speed [FILE]

The default is Europe 1900. Frames are those of the real window, offscreen at 1600 x 900, driven by mouse
events; each is timed on the wall clock from the event until the picture of its result has been painted.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
from PySide6.QtWidgets import QApplication

from marchland.borders.histories import compute_borders
from marchland.edits.document import Document
from marchland.edits.edit import apply_edits
from marchland.edits.rules import SetValue
from marchland.edits.terrain import Paint
from marchland.grid.grid import Grid
from marchland.gui.tools.kit import Material
from marchland.rules.presets import preset
from marchland.world.world import World
from tests.benchmarks.names import measure_names
from tests.benchmarks.timing import (
    MIDDLE,
    drag,
    open_window,
    report,
    report_times,
    settle,
    slide,
    sweep,
    timed,
)

EUROPE = (
    Path(__file__).resolve().parents[3] / "shared/cases/borders/europe-1900/played.sav.xz",
    Path("/usr/share/games/freeciv/scenarios/europe_1900_WWI.sav.gz"),
)


def measure_engine(world):
    changed = apply_edits(world, [SetValue("size_effect", 2)])
    highest = apply_edits(world, [SetValue("size_effect", 100), SetValue("radius_sq_city", 401)])
    for name, each, target in (
        ("Full recompute, continue", changed, "3 ms"),
        ("Full recompute, rebuild", replace(world, history="rebuild"), "3 ms"),
        ("Full recompute, both radii at their tops", highest, ""),
    ):
        report_times(name, [timed(lambda each=each: compute_borders(each)) for _ in range(60)], target)


def measure_frames(window):
    canvas = window.canvas
    report_times(
        "Slider step to frame, size_effect 0 to 10", slide(window, "size_effect", range(11))[0], "16 ms"
    )
    report_times(
        "Slider step to frame, radius_sq_city 5 to 40",
        slide(window, "radius_sq_city", range(5, 41))[0],
        "16 ms",
    )
    for key, tops in (("size_effect", range(70, 101, 5)), ("radius_sq_city", range(301, 402, 20))):
        steps, held = slide(window, key, tops)
        report_times(f"Slider step to frame, top of {key}", steps)
        report("  longest that the window was held meanwhile", f"{held * 1000:.0f} ms")
    report_times("Panning", drag(window, canvas, sweep(canvas, 6), MIDDLE)[0])
    window.toolbox.use("brush")
    window.kit.choose(brush_size=3)
    for terrain, remark in (("Hills", "on land and sea"), ("Ocean", "splitting a continent")):
        window.kit.choose(material=Material("terrain", terrain))
        report_times(
            f"Brush step to frame, {terrain} {remark}", drag(window, canvas, sweep(canvas, 11))[0], "16 ms"
        )
    window.toolbox.use("select")
    window.panels.toggle()
    settle(window)
    steps = []
    for value in [*range(11), *range(9, 0, -1)] * 3:
        change = [SetValue("size_effect", value)]
        steps.append(
            timed(lambda change=change: (window.session.preview(change), QApplication.processEvents()))
        )
    window.session.end_preview()
    report_times("Setting to frame, the map filling the window", steps, "16 ms")
    window.panels.toggle()


def measure_undo():
    for side in (130, 1400):
        grid = Grid(side, side)
        document = Document(World.of_terrain(grid, preset("classic"), np.zeros(grid.size, np.uint8)))
        for tiles in (100, 1000):
            stroke = np.arange(tiles) + 2000 * (tiles > 100)
            tracemalloc.start()
            document.perform("Paint", [Paint(stroke, "Hills")])
            document.go_to(document.position - 1)
            # Letting go of the step leaves the world itself out of the count.
            held = tracemalloc.get_traced_memory()[0]
            document.steps.clear()
            held -= tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
            report(f"Undo memory, {tiles:,} tiles of {grid.size:,}", f"{held / 1000:.1f} kB", "by the stroke")


def measure_opening(path):
    seconds = []
    # An installed package has its bytecode.
    installed = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    for _ in range(5):
        start = time.time()
        command = [sys.executable, "-m", "tests.benchmarks.opening", str(path)]
        printed = subprocess.run(command, capture_output=True, check=True, env=installed).stdout
        seconds.append([float(moment) - start for moment in printed.split()])
    plain, detailed = np.median(seconds, 0)
    report("Start of the process to first picture", f"{plain:.2f} s", "2 s")
    report("  to the terrain in full detail", f"{detailed:.2f} s")


def main():
    path = Path(sys.argv[1]) if sys.argv[1:] else next((each for each in EUROPE if each.exists()), None)
    if path is None:
        sys.exit("Europe 1900 was not found. Install freeciv-data, or name a saved game.")
    with tempfile.TemporaryDirectory() as home:
        os.environ["MARCHLAND_HOME"] = home
        measure_opening(path)
        window = open_window(path)
        settle(window)
        measure_engine(window.session.world)
        measure_frames(window)
        measure_undo()
        measure_names(window)
        window.close()


if __name__ == "__main__":
    main()
