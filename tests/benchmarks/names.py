"""The speed of recognition, of frames full of names, and of borders that names move."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np

from marchland.borders.histories import compute_borders
from marchland.edits.autonaming import NameEverything
from marchland.edits.edit import apply_edits
from marchland.edits.labelling import AddLabel, RemoveLabel
from marchland.edits.rules import SetValue
from marchland.errors import MarchlandError
from marchland.gui.session import Outcome
from marchland.toponymy.recognition import recognise
from tests.benchmarks.timing import MIDDLE, drag, report, report_times, settle, slide, sweep, timed


def with_labels(world, count):
    """Up to `count` in all. The new ones give territory, and lie on claimed tiles."""
    chance, claimed = random.Random(1), np.flatnonzero(compute_borders(world).owner >= 0).tolist()
    players = sorted({city.owner for city in world.cities.values()})
    for _ in range(20 * count):
        if len(world.names) >= count:
            break
        layer, at = chance.choice(("region", "terrain", "place")), world.grid.position(chance.choice(claimed))
        with suppress(MarchlandError):
            world = apply_edits(world, [AddLabel(layer, at, player=chance.choice(players))])
    return world


def recompute_time(world, edit):
    edited = apply_edits(world, [edit])
    return timed(lambda: compute_borders(edited))


def measure_bias(world):
    named = apply_edits(with_labels(world, 500), [SetValue("toponymy", "structural")])
    for what, edits in {
        "a border setting": [SetValue("size_effect", value) for value in (1, 2) * 15],
        "a benefit": [SetValue("label.region.territory", value) for value in (1, 2) * 15],
        "a label": [RemoveLabel(number) for number in list(named.names)[:30]],
    }.items():
        # In turns, so that a change in the machine's pace touches both alike.
        pairs = [
            (recompute_time(world, SetValue("size_effect", 2)), recompute_time(named, each)) for each in edits
        ]
        plain, biased = np.median(pairs, 0)
        title = f"Recompute, {len(named.names)} owned labels, after changing {what}"
        report(title, f"{biased * 1000:.1f} ms, {biased / plain:.1f} times", "3 times")


def measure_names(window):
    world = window.session.world
    # Shifted, since features are remembered for as long as the coasts stay the same.
    shifted = [
        replace(world, terrain=np.roll(world.terrain, 2 * rows * world.grid.width)) for rows in range(5)
    ]
    seconds = [timed(lambda each=each: recognise(each)) for each in shifted]
    report("Recognition", f"{np.median(seconds):.2f} s", "1 s")
    measure_bias(world)
    named = with_labels(apply_edits(world, [NameEverything()]), 1000)
    window.session.open(Outcome.of(named), None, "Named")
    settle(window)
    count, canvas = f"{len(named.names):,} labels", window.canvas
    report_times(f"Slider step to frame, {count}", slide(window, "size_effect", range(11))[0], "16 ms")
    report_times(f"Panning, {count}", drag(window, canvas, sweep(canvas, 6), MIDDLE)[0], "16 ms")
