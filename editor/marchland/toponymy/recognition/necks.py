"""Chords that are narrow against what lies on both sides: the makings of straits and isthmuses."""

from dataclasses import dataclass
from math import ceil, floor, sqrt

import numpy as np

from marchland.arrays import Bools, Ints
from marchland.grid.grid import NOWHERE, Grid
from marchland.grid.plane import pitch, points
from marchland.toponymy.recognition.basins import Watershed
from marchland.toponymy.recognition.mesh import Mesh

NECK = 1.3
"""Both sides of a neck are so many times wider than it."""
_WIDEST, _ALWAYS_NARROW = 0.1, 3.01
_LEAST_SIDE = 12
_SIDE, _BANK = 2.0, 0.3
"""The area of what a neck joins, and of what it parts, against the square of its width."""
_LONGEST_WALK = 24
_TIE = 0.01


@dataclass(frozen=True)
class Neck:
    start: complex
    end: complex
    weight: float
    """The tiles of the least of what it joins and what it parts."""

    @property
    def width(self) -> float:
        return abs(self.end - self.start)

    @property
    def prominence(self) -> float:
        """A narrow way between great waters is famous; the gap beside an islet is not."""
        return float(1.5 * (self.weight / sqrt(self.width)) ** 0.3)


def necks_of(mesh: Mesh, watershed: Watershed, cut_off: Ints) -> list[Neck]:
    """`cut_off` is the area behind each chord of the tree."""
    chords, width = mesh.chords, mesh.chords.length
    banks = np.where(chords.on_shore, chords.bank, 0)
    # A chord outside the tree closes a ring round an island, so the same water lies on both its sides.
    sides = np.full(len(width), mesh.grid.size)
    sides[watershed.in_tree] = cut_off
    narrow = (
        (width <= max(_ALWAYS_NARROW, _WIDEST * sqrt(mesh.grid.size)))
        & (banks >= np.maximum(_LEAST_SIDE, _BANK * width**2))
        & (sides >= np.maximum(_LEAST_SIDE, _SIDE * width**2))
        & (~watershed.in_tree | (watershed.flanks >= NECK * width))
    )
    weight = np.minimum(banks, sides)[narrow]
    places = chords.place[:, _centred(mesh, np.flatnonzero(narrow))]
    return [Neck(*each) for each in zip(*places.tolist(), weight.tolist(), strict=True)]


def _centred(mesh: Mesh, necks: Ints) -> Ints:
    """Along a channel of even width any chord may be the saddle. This takes the middle one instead."""
    chords = mesh.chords
    triangles, numbers = chords.between.ravel(), np.tile(np.arange(len(chords.length)), 2)
    plain = np.bincount(triangles) == 2
    # In a triangle with two chords, either is their sum less the other.
    chord_sum = np.bincount(triangles, numbers).astype(np.intp)
    width = chords.length[necks]
    walk = np.full((2 * _LONGEST_WALK + 1, len(necks)), NOWHERE)
    walk[_LONGEST_WALK] = necks
    for side, way in enumerate((-1, 1)):
        walking, chord, ahead = np.arange(len(necks)), necks, chords.between[side, necks]
        for step in range(1, _LONGEST_WALK + 1):
            chord = np.where(plain[ahead], chord_sum[ahead] - chord, NOWHERE)
            even = (chord != NOWHERE) & (chords.length[chord] <= np.hypot(width[walking], 1) + _TIE)
            walking, chord, ahead = walking[even], chord[even], ahead[even]
            walk[_LONGEST_WALK + way * step, walking] = chord
            ahead = chords.between[:, chord].sum(0) - ahead
    equal = (walk != NOWHERE) & (np.abs(chords.length[walk] - width) < _TIE)
    middle = (2 * equal.cumsum(0) >= equal.sum(0)).argmax(0)
    centred: Ints = walk[middle, np.arange(len(necks))]
    return centred


def apart(grid: Grid, medium: Bools, necks: list[Neck]) -> list[tuple[Neck, Ints]]:
    """With their tiles. Of necks that overlap, the narrowest stays."""
    taken, kept = np.zeros(grid.size, np.bool_), []
    heaviest = {
        frozenset((neck.start, neck.end)): neck for neck in sorted(necks, key=lambda neck: neck.weight)
    }
    for neck in sorted(heaviest.values(), key=lambda neck: neck.width):
        tiles = _band(grid, neck)
        tiles = tiles[medium[tiles]]
        if len(tiles) and not taken[tiles].any():
            taken[tiles] = True
            kept.append((neck, tiles))
    return kept


def _band(grid: Grid, neck: Neck) -> Ints:
    across, down = pitch(grid)
    middle, reach = (neck.start + neck.end) / 2, neck.width / 2 + 1.1
    x = np.arange(floor((middle.real - reach) / across), ceil((middle.real + reach) / across))
    y = np.arange(floor((middle.imag - reach) / down), ceil((middle.imag + reach) / down))[:, None]
    offset = (points(grid, x, y) - middle) * neck.width / (neck.end - neck.start)
    tiles = grid.wrapped(x, y)[(np.abs(offset) <= reach) & (np.abs(offset.imag) <= neck.width / 4 + 0.6)]
    return np.unique(tiles[tiles != NOWHERE])
