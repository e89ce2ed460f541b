"""The tiles that lie within reach of any of many places."""

import numpy as np
from numpy.typing import ArrayLike

from marchland.arrays import Bools, Ints
from marchland.grid.discs import discs
from marchland.grid.grid import Grid

_BATCH = 8192


def disc_counts(grid: Grid, centres: Ints, radius_sq: Ints) -> Ints:
    """Per tile, how many of the discs hold it."""
    counts = np.zeros(grid.size + 1, np.int16)
    counts[centres] = 1
    table = discs(grid, int(radius_sq.max(initial=0)))
    for start in range(0, len(centres), _BATCH):
        batch = slice(start, start + _BATCH)
        tiles, _ = table.rings(centres[batch], table.sizes(centres[batch], radius_sq[batch]))
        np.add.at(counts, tiles, np.int16(1))
    return counts[:-1]


def within_steps(grid: Grid, centres: ArrayLike, steps: ArrayLike) -> Bools:
    """Per tile, whether it is at most so many steps from any centre. Each centre may have its own steps."""
    centres, steps = np.broadcast_arrays(np.asarray(centres, np.intp), steps)
    found = np.zeros(grid.size + 1, np.bool_)
    for reach in np.unique(steps[steps >= 0]).tolist():
        dx, dy = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
        near, alike = grid.offset_steps(dx, dy) <= reach, centres[steps == reach]
        count = max(64 * _BATCH // len(dx), 1)
        for start in range(0, len(alike), count):
            found[grid.moved(alike[start : start + count, None], dx[near], dy[near])] = True
    return found[:-1]
