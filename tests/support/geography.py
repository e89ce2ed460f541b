"""Scores recognised features against places that are labelled on real maps.

`python -m tests.support.geography FILE...` prints the scores of files of labels.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from marchland.formats.files import open_world
from marchland.grid.plane import nearest, tile_points
from marchland.toponymy.recognition import recognise
from marchland.toponymy.recognition.tile_sets import overlap
from tests.support.coasts import coast_world
from tests.support.places import CASES, FREECIV_DATA
from tests.support.worlds import TOPOLOGIES

HARD = {"peninsula", "isthmus", "gulf", "sea", "inland_sea", "strait", "archipelago"}


@dataclass
class Score:
    found: list
    missed: list
    wrong: list
    hard: int


def labelled_world(case):
    if isinstance(case["map"], dict):
        return coast_world(case["map"], **TOPOLOGIES[case.get("topology", "square")])
    folders = (FREECIV_DATA / "scenarios", CASES / "files")
    return open_world(next(path for folder in folders if (path := folder / case["map"]).exists()))


def is_place(grid, feature, place):
    """Of a fitting kind and size, it holds the tile `at` (a neck may lie next to it) and none `outside`."""
    spots = [grid.tile(place["at"])]
    if feature.kind in ("strait", "isthmus"):
        spots += grid.neighbours(spots[0]).tolist()
    low, high = place["tiles"]
    return (
        feature.kind.removeprefix("inland_") in place["kinds"]
        and low <= len(feature.tiles) <= high
        and np.isin(spots, feature.tiles).any()
        and not np.isin([grid.tile(at) for at in place["outside"]], feature.tiles).any()
    )


def score(grid, features, case):
    found = [each["name"] for each in case["features"] if any(is_place(grid, f, each) for f in features)]
    wrong = [
        each["name"]
        for each in case["negatives"]
        if any(
            f.kind.removeprefix("inland_") in each["not"] and grid.tile(each["at"]) in f.tiles
            for f in features
        )
    ]
    missed = [each["name"] for each in case["features"] if each["name"] not in found]
    return Score(found, missed, wrong, sum(feature.kind in HARD for feature in features))


def score_file(path):
    case = json.loads(path.read_text())
    world = labelled_world(case)
    return score(world.grid, recognise(world), case)


def kept_on(case, topology, count=30):
    """For each leading feature of a coast on squares, whether another grid has its like."""
    square, other = coast_world(case["map"]), coast_world(case["map"], **TOPOLOGIES[topology])
    x, y = nearest(other.grid, tile_points(square.grid, np.arange(square.grid.size)))
    under = other.grid.wrapped(x.clip(0, other.grid.width - 1), y.clip(0, other.grid.height - 1))
    found = [(each.kind, np.flatnonzero(np.isin(under, each.tiles))) for each in recognise(other)]

    def alike(feature, kind, tiles):
        if kind != feature.kind:
            return False
        shared = overlap(feature.tiles, tiles)
        return shared > 0 if kind in ("strait", "isthmus", "pass") else shared >= 0.5

    return [any(alike(feature, *each) for each in found) for feature in recognise(square)[:count]]


def report(paths):
    totals, kept = np.zeros(4, int), {topology: [] for topology in ("iso", "hex", "iso-hex")}
    for path in paths:
        result, case = score_file(path), json.loads(path.read_text())
        print(f"{path.stem}: missed {result.missed}, wrongly named {result.wrong}")
        totals += len(result.found), len(case["features"]), len(result.wrong), result.hard
        if isinstance(case["map"], dict):
            for topology, so_far in kept.items():
                so_far += kept_on(case, topology)
    print("{} of {} found, {} wrongly named, {} hard features".format(*totals))
    for topology, each in kept.items():
        if each:
            print(f"{topology} keeps {sum(each)} of {len(each)} leading features")


if __name__ == "__main__":
    report(map(Path, sys.argv[1:]))
