"""What the chords of a mesh cut off: the makings of peninsulas, gulfs and seas."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marchland.arrays import Bools, Floats, Ints
from marchland.grid.plane import pitch
from marchland.toponymy.recognition.basins import BASIN, Watershed
from marchland.toponymy.recognition.forest import Forest, chain_ends, range_maxima
from marchland.toponymy.recognition.mesh import Mesh
from marchland.toponymy.recognition.necks import NECK
from marchland.toponymy.recognition.tile_sets import overlap
from marchland.toponymy.recognition.wholes import LEAST_SEA

_LEAST_SHAPE = 0.39
_PROVINCE_SHAPE = 20
_SIZE_BIAS = 0.3
_EDGE_AS_MOUTH = 0.25
_MOST_EDGE = 0.5
_SAME, _RIVAL = 0.45, 0.6
_WITNESSES = 16


@dataclass(frozen=True, eq=False)
class Lobe:
    tiles: Ints
    shape: float
    """Area against the square of the mouth. A half disc has 0.39."""
    swell: float
    """Its greatest width against its own chord."""
    saddle: bool
    """Whether its chord is a narrows between two basins."""

    @property
    def merit(self) -> float:
        """Size counts a little, so that a whole peninsula beats its tip."""
        return float(self.shape * len(self.tiles) ** _SIZE_BIAS)


class Cuts:
    """Per chord of a tree, the measures of the smaller side."""

    def __init__(self, mesh: Mesh, in_tree: Bools) -> None:
        chords = mesh.chords
        self.mesh, self.chord = mesh, np.flatnonzero(in_tree)
        self.forest = forest = Forest.balanced(chords.between[:, in_tree], mesh.area)
        self.node = node = forest.lower_ends(chords.between[:, in_tree])
        self.length = chords.length[in_tree]
        self.area = forest.totals(mesh.area)[node]
        self.edge = forest.totals(mesh.edge)[node]
        self.shore = forest.totals(mesh.shore)[node]
        # A chord runs between tile centres, so a further exit is one tile narrower than its chord.
        self.mouth = (
            self.length + forest.leaving(chords.between[:, ~in_tree], chords.length[~in_tree] - 1)[node]
        )

    @cached_property
    def _in_preorder(self) -> tuple[Ints, Ints]:
        mesh, forest = self.mesh, self.forest
        order = np.argsort(forest.first[mesh.triangle], kind="stable")
        return mesh.tiles[order], np.append(0, np.cumsum(mesh.area[forest.order]))[forest.first]

    def tiles(self, cut: int) -> Ints:
        tiles, starts = self._in_preorder
        return np.sort(tiles[starts[self.node[cut]] :][: self.area[cut]])

    def swells(self, cuts: Ints) -> Floats:
        forest, widths = self.forest, np.zeros(len(self.mesh.area))
        widths[forest.first[self.node]] = self.length
        return (
            range_maxima(widths, forest.first[self.node[cuts]], forest.end[self.node[cuts]])
            / self.length[cuts]
        )

    def chains(self) -> Ints:
        """Per cut, a number that it shares with the cuts that hold it and are less than twice as large."""
        forest, area = self.forest, self.forest.totals(self.mesh.area)
        return chain_ends(np.where(2 * area > area[forest.parent], forest.parent, np.arange(len(area))))[
            self.node
        ]


def lobes_of(whole: Cuts, watershed: Watershed, least: float) -> list[Lobe]:
    provinces, in_tree = _provinces(whole, watershed)
    cuts = Cuts(whole.mesh, in_tree) if provinces else whole
    shape = _tile_area(cuts.mesh) * cuts.area / (cuts.mouth + _EDGE_AS_MOUTH * cuts.edge) ** 2
    saddle = watershed.flanks[cuts.chord] >= BASIN * cuts.length
    fit = np.flatnonzero(
        (cuts.area >= least) & (shape >= _LEAST_SHAPE) & (cuts.edge <= _MOST_EDGE * cuts.shore)
    )
    merit = shape[fit] * cuts.area[fit] ** _SIZE_BIAS
    fit = fit[saddle[fit] | _unrivalled(cuts.chains()[fit], cuts.area[fit], merit)]
    return [
        *(province for province in provinces if len(province.tiles) >= least),
        *(
            Lobe(cuts.tiles(cut), shape[cut], swell, saddle[cut])
            for cut, swell in zip(fit, cuts.swells(fit), strict=True)
        ),
    ]


def _tile_area(mesh: Mesh) -> float:
    across, down = pitch(mesh.grid)
    return across * down


def _provinces(cuts: Cuts, watershed: Watershed) -> tuple[list[Lobe], Bools]:
    """Large lobes behind very narrow gates, and the tree without those: the Black Sea is not the Aegean."""
    flanks, tile_area = watershed.flanks[cuts.chord], _tile_area(cuts.mesh)
    least = np.maximum(LEAST_SEA, _PROVINCE_SHAPE * cuts.mouth**2 / tile_area)
    gates = np.flatnonzero((cuts.area >= least) & (flanks >= NECK * cuts.length))
    provinces, in_tree, taken = [], watershed.in_tree.copy(), np.zeros(cuts.mesh.grid.size, np.bool_)
    for gate in gates[np.argsort(cuts.area[gates], kind="stable")]:
        tiles = cuts.tiles(gate)
        tiles = tiles[~taken[tiles]]
        if len(tiles) >= least[gate]:
            taken[tiles], in_tree[cuts.chord[gate]] = True, False
            shape = tile_area * cuts.area[gate] / cuts.mouth[gate] ** 2
            provinces.append(Lobe(tiles, shape, flanks[gate] / cuts.length[gate], saddle=True))
    return provinces, in_tree


def _unrivalled(chain: Ints, area: Ints, merit: Floats) -> Bools:
    """Which lobes are the best of those that are much the same, so that none comes as a stack of slices."""
    key = 32 * chain + np.log(area)
    order = np.argsort(key)
    starts, ends = (key[order].searchsorted(key + way * np.log(_RIVAL)) for way in (1, -1))
    return merit >= range_maxima(merit[order], starts, ends)


def distinct(lobes: list[Lobe], map_size: int) -> list[Lobe]:
    """The best first, without those that share much with a better one."""
    kept: list[Lobe] = []
    # Only lobes of about one size can be much the same, so each size has a sheet of who lies where.
    sheets: dict[int, Ints] = defaultdict(lambda: np.full(map_size, -1, np.int32))
    for lobe in sorted(lobes, key=lambda lobe: -lobe.merit):
        size = len(lobe.tiles).bit_length()
        witnesses = lobe.tiles[:: max(1, len(lobe.tiles) // _WITNESSES)]
        met = {
            int(other)
            for near in range(size - 2, size + 3)
            if near in sheets
            for other in sheets[near][witnesses]
        }
        if all(overlap(lobe.tiles, kept[other].tiles) < _SAME for other in met - {-1}):
            sheets[size][lobe.tiles] = len(kept)
            kept.append(lobe)
    return kept
