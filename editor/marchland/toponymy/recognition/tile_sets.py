"""Small operations on sets of tiles and on graphs, which all the finders share."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from marchland.arrays import Bools, Ints
from marchland.grid.grid import Grid


def grouped(tiles: Ints, keys: Ints) -> list[Ints]:
    """The tiles of each key, in their own order."""
    order = np.argsort(keys, kind="stable")
    return np.split(tiles[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(tiles) else []


def grouped_where(mask: Bools, key_of_tile: Ints) -> list[Ints]:
    tiles = np.flatnonzero(mask)
    return grouped(tiles, key_of_tile[tiles])


def beside(grid: Grid, mask: Bools) -> Bools:
    """The tiles off the mask that touch it."""
    touching = np.zeros(grid.size, np.bool_)
    for neighbour in grid.around(mask, False):
        touching |= neighbour
    return touching & ~mask


def components(count: int, first: Ints, second: Ints) -> Ints:
    """Number the nodes so that linked ones share a number."""
    graph = coo_array((np.ones(len(first), np.bool_), (first, second)), shape=(count, count))
    numbers: Ints = connected_components(graph, directed=False)[1]
    return numbers
