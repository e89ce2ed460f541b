"""How many tiles nearer or further each tile counts as, for each player."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from marchland.arrays import Bools, Ints
from marchland.limits import MAX_PLAYERS

_ROUNDING = 1e-9


def shortened(distance_sq: ArrayLike, steps: ArrayLike) -> Ints:
    """What a squared distance counts as when the tile is brought so many tiles nearer."""
    nearer = np.ceil(np.square(np.maximum(np.sqrt(distance_sq) - steps, 0)) - _ROUNDING)
    return np.where(np.greater(distance_sq, 0), nearer, 0).astype(np.intp)


def lengthened(radius_sq: ArrayLike, steps: ArrayLike) -> Ints:
    """The furthest squared distance that, so shortened, is within the radius."""
    return np.asarray(np.square(np.sqrt(radius_sq) + steps) + 1e-6, np.intp)


@dataclass(frozen=True, eq=False)
class Bias:
    """Sparse: only the tiles that are `touched` have any."""

    touched: Bools
    """Per tile, and False for one more that stands for all that is off the map."""
    common: Ints
    """Per tile, the steps of every player who has no entry for it."""
    keys: Ints
    """Ascending: `tile * MAX_PLAYERS + player` for each entry."""
    values: Ints
    most: Ints
    """By player number, the most steps that any tile comes nearer."""

    @classmethod
    def of(cls, common: Ints, keys: Ints, values: Ints) -> "Bias":
        touched = np.append(common != 0, False)
        touched[keys // MAX_PLAYERS] = True
        most = np.zeros(MAX_PLAYERS, np.intp)
        np.maximum.at(most, keys % MAX_PLAYERS, values)
        # A last entry that nothing matches keeps every search inside the list.
        return cls(touched, common, np.append(keys, np.iinfo(np.int64).max), np.append(values, 0), most)

    def entries(self) -> tuple[Ints, Ints, Ints]:
        """Tile, player and steps."""
        return self.keys[:-1] // MAX_PLAYERS, self.keys[:-1] % MAX_PLAYERS, self.values[:-1]

    def steps(self, players: Ints | int, tiles: Ints) -> Ints:
        wanted = np.asarray(tiles, np.int64) * MAX_PLAYERS + players
        places = self.keys.searchsorted(wanted)
        return np.where(self.keys.take(places) == wanted, self.values.take(places), self.common.take(tiles))
