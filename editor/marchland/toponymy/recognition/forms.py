"""The lobes, necks and basins of land or of water, seen with ever larger specks overlooked."""

from dataclasses import dataclass

import numpy as np

from marchland.arrays import Bools, Ints
from marchland.grid.bodies import bodies
from marchland.toponymy.recognition.basins import Basin, Watershed
from marchland.toponymy.recognition.lobes import Cuts, Lobe, distinct, lobes_of
from marchland.toponymy.recognition.mesh import mesh_of
from marchland.toponymy.recognition.necks import Neck, apart, necks_of
from marchland.toponymy.recognition.survey import Relief, Survey

_LEAST_LOBE = 5
_SPECK = 6
"""A lobe is so many times larger than the specks overlooked in finding it."""
_COARSER = 4


@dataclass(frozen=True, eq=False)
class Forms:
    lobes: list[Lobe]
    necks: list[tuple[Neck, Ints]]
    basins: list[Basin]


def forms_of(survey: Survey, medium: Bools, least_basin: float) -> Forms:
    grid, void = survey.grid, survey.relief == Relief.VOID
    # By sides only, so that a rock that touches a coast at a corner makes no strait.
    body = bodies(grid, medium, sides=True)
    size = np.where(medium, 0, np.bincount(body)[body])
    lobes: list[Lobe] = []
    necks: list[Neck] = []
    basins = [Basin(np.flatnonzero(medium), np.inf)] if medium.any() else []
    for speck in _specks(np.unique(size), least_basin / _SPECK) if medium.any() else ():
        inside = size <= speck
        if inside.all() and grid.wrap_x and grid.wrap_y:
            basins = [Basin(np.flatnonzero(medium), np.inf)]
            break
        mesh = mesh_of(grid, medium, inside, void)
        if not len(mesh.chords.length):
            continue
        watershed = Watershed(mesh)
        cuts = Cuts(mesh, watershed.in_tree)
        lobes += lobes_of(cuts, watershed, max(_LEAST_LOBE, _SPECK * speck))
        necks += necks_of(mesh, watershed, cuts.area, size)
        basins = watershed.basins(least_basin)
    return Forms(distinct(lobes, grid.size), apart(grid, medium, necks), basins)


def _specks(sizes: Ints, most: float) -> list[int]:
    """For each view, the largest speck that it overlooks."""
    limits = [1]
    while limits[-1] * _COARSER <= most:
        limits.append(limits[-1] * _COARSER)
    return sorted({int(sizes[sizes < limit].max()) for limit in limits})
