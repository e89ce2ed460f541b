"""Scores recognised features against places that are labelled on real maps."""

import json
from dataclasses import dataclass

import numpy as np

from marchland.formats.files import open_world
from marchland.toponymy.recognition import recognise
from tests.support.coasts import coast_world
from tests.support.places import CASES, FREECIV_DATA

HARD = {"peninsula", "isthmus", "gulf", "sea", "inland_sea", "strait", "archipelago"}


@dataclass
class Score:
    found: list
    missed: list
    wrong: list
    hard: int


def labelled_world(case):
    if isinstance(case["map"], dict):
        return coast_world(case["map"])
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
