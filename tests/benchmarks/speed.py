"""Prints Marchland's speed and memory on six games, beside the baselines and the targets.

    python -m tests.benchmarks.speed [--sizes ...] [--topologies ...] [--parts ...] [--processor-time]

docs/figures.md describes the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from math import inf

from tests.benchmarks.engine import (
    AS_SAVED,
    EDITS,
    FULL,
    MODEL,
    REBUILD,
    SERVER_LOOP,
    SERVER_PASS,
)
from tests.benchmarks.games import SIZES, TIMES_LARGER, TOPOLOGIES, Game
from tests.benchmarks.timing import ON_PROCESSOR_TIME, Figure
from tests.benchmarks.worker import IN_WINDOW, ON_EUROPE, TOUR, WITHOUT_WINDOW

PARTS = ("opening", *IN_WINDOW, *WITHOUT_WINDOW, *TOUR, *ON_EUROPE)
_OPENINGS = {"europe": 4, "longturn": 2, "largest": 0}
"""Besides those of the windows whose frames are measured."""
_FRAME = (0.016,) * 3
_TARGETS = {
    AS_SAVED: (None, 0.03, 0.4),
    FULL: (None, 0.03, 0.4),
    REBUILD: (None, 0.03, 0.4),
    "Slider step": (0.016, 0.05, 0.1),
    **dict.fromkeys(("Dragging a city", "Painting Hills", "Painting Ocean", "Panning"), _FRAME),
    "Open to first picture": (1.5, 3, 15),
    "Peak memory": (300, 600, 2000),
    "Peak memory, with every slider at its top": (300, 600, 2000),
    "Heat map of sites, cold": (0.2, inf, inf),
    "Sweep of 400 settings, with the start of its pool": (3, inf, inf),
    "Longest hold of the GUI thread": (0.1,) * 3,
    "Longest hold, showing every page and overlay once": (0.1,) * 3,
    "Peak memory, once every page and overlay has been shown": (300, 600, 2000),
}
"""By size. None: the server's pass."""
_SCALED = (
    FULL,
    REBUILD,
    "Full recompute, every slider at its top",
    EDITS,
    "Open to first picture",
)
_MOST_GROWTH = 12
_FAILED = "Runs that failed"
_ON_SQUARES_ONLY = {"files", "recognition", "sites", *TOUR}


def _run(path, parts, environment):
    """Each figure is told as it arrives. A worker that fails says why, and leaves its cells empty."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "tests.benchmarks.worker", str(path), str(time.time()), *parts]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=environment | {"MARCHLAND_HOME": home}
        ) as worker:
            for line in worker.stdout:
                yield (figure := Figure(**json.loads(line)))
                print(f"  {figure.row}: {figure}", file=sys.stderr)
    if worker.returncode:
        yield Figure(_FAILED, 1, "", f"in one of {', '.join(parts or ['opening'])}")


def measure(game, parts, environment):
    """By row. Of several figures for one row, the median."""
    path, found = game.path(), {}
    if path is None:
        print("Europe 1900 was not found: install freeciv-data.", file=sys.stderr)
        return {}
    groups = [IN_WINDOW, WITHOUT_WINDOW, TOUR, *[ON_EUROPE] * (game == Game("europe", "square"))]
    parts = [part for part in parts if game.topology == "square" or part not in _ON_SQUARES_ONLY]
    runs = [[]] * (_OPENINGS[game.size] + (len(parts) == 1) if "opening" in parts else 0)
    runs += filter(None, ([part for part in group if part in parts] for group in groups))
    figures = [figure for run in runs for figure in _run(path, run, environment)]
    for figure in figures:
        found.setdefault(figure.row, []).append(figure)
    return {row: sorted(each, key=lambda figure: figure.value)[len(each) // 2] for row, each in found.items()}


def extrapolate(results):
    """The baselines of the largest game, from the Longturn-sized one."""
    for game, figures in results.items():
        smaller = results.get(replace(game, size="longturn"), {}) if game.size == "largest" else {}
        for row in smaller.keys() & {MODEL, SERVER_PASS, SERVER_LOOP}:
            figures[row] = Figure(row, smaller[row].value * TIMES_LARGER, estimated=True)
        for row in (row for row in _SCALED if row in smaller and row in figures):
            growth = Figure(
                f"Ten times the map: {row[0].lower()}{row[1:]}", figures[row].value / smaller[row].value, "×"
            )
            figures[growth.row] = growth


def _target(game, figures, row):
    if row.startswith("Ten times"):
        return _MOST_GROWTH
    target = _TARGETS[row][SIZES.index(game.size)] if row in _TARGETS else inf
    return target or (figures[SERVER_PASS].value if SERVER_PASS in figures else inf)


def _cell(game, figures, row):
    if row not in figures:
        return ""
    return f"**{figures[row]}**" if figures[row].value > _target(game, figures, row) else str(figures[row])


def table(results):
    """In Markdown, with the figures that miss their targets in bold."""
    rows = dict.fromkeys(row for figures in results.values() for row in figures)
    lines = [
        ["", *map(str, results)],
        *([row, *(_cell(*each, row) for each in results.items())] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    text = ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines]
    text += [
        "",
        "Bold misses its target. ≈ is the figure of the Longturn-sized game times 10.24, not measured.",
    ]
    for game, figures in results.items():
        text += (f"{each.row}, {game}: {each.remark}." for each in figures.values() if each.remark)
    return "\n".join(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for option, choices in (("--sizes", SIZES), ("--topologies", TOPOLOGIES), ("--parts", PARTS)):
        parser.add_argument(option, nargs="+", choices=choices, default=choices)
    parser.add_argument(
        "--processor-time", action="store_true", help="of the measured thread, for a busy machine"
    )
    arguments = parser.parse_args()
    # An installed package has its bytecode.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    environment |= {
        "QT_QPA_PLATFORM": "offscreen",
        "QT_LOGGING_RULES": "default.warning=false",
        ON_PROCESSOR_TIME: "1" * arguments.processor_time,
    }
    results = {}
    for game in (Game(size, topology) for size in arguments.sizes for topology in arguments.topologies):
        print(f"Measuring {game}…", file=sys.stderr)
        results[game] = measure(game, arguments.parts, environment)
    extrapolate(results)
    print(table(results))
    return any(_FAILED in figures for figures in results.values())


if __name__ == "__main__":
    sys.exit(main())
