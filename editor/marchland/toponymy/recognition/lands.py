"""Peninsulas, isthmuses and subcontinents."""

from collections.abc import Iterator

import numpy as np

from marchland.arrays import Ints
from marchland.toponymy.features import Feature
from marchland.toponymy.recognition.forms import Forms, forms_of
from marchland.toponymy.recognition.lobes import Lobe
from marchland.toponymy.recognition.survey import Survey
from marchland.toponymy.recognition.tile_sets import overlap
from marchland.toponymy.recognition.wholes import (
    GREAT_SHARE,
    MOST_OF_BODY,
    REGION_SHARE,
)

_BROAD_SHARE = 0.01
_BROAD_SHAPE, _BROAD_BOLDNESS = 0.9, 1.5
_TWIN_SHAPE = 10
"""Behind a neck this narrow, the rest of the continent is a subcontinent too."""
_MOST_OF_LANDMASS = 0.75
_ALIKE = 0.6


def land_forms(survey: Survey) -> Iterator[Feature]:
    forms = forms_of(survey, REGION_SHARE * survey.grid.size, water=False)
    yield from (Feature("isthmus", tiles, neck.prominence) for neck, tiles in forms.necks)
    yield from (
        Feature("peninsula", lobe.tiles, lobe.prominence)
        for lobe in forms.lobes
        if _is_peninsula(survey, lobe)
    )
    regions: list[Ints] = []
    for tiles in _regions(survey, forms):
        if all(overlap(tiles, region) < _ALIKE for region in regions):
            regions.append(tiles)
            yield Feature("subcontinent", tiles)


def _is_peninsula(survey: Survey, lobe: Lobe) -> bool:
    share = len(lobe.tiles) / survey.grid.size
    if share >= REGION_SHARE or len(lobe.tiles) > MOST_OF_BODY * survey.body_size[lobe.tiles[0]]:
        return False
    # A broad corner of a continent is none.
    return share < _BROAD_SHARE or (lobe.shape >= _BROAD_SHAPE and lobe.shape * lobe.flare >= _BROAD_BOLDNESS)


def _regions(survey: Survey, forms: Forms) -> Iterator[Ints]:
    map_size = survey.grid.size
    yield from (
        each.tiles
        for each in forms.basins
        if len(each.tiles) < _MOST_OF_LANDMASS * survey.body_size[each.tiles[0]]
    )
    for lobe in forms.lobes:
        tiles, landmass = lobe.tiles, survey.body_size[lobe.tiles[0]]
        major = landmass >= GREAT_SHARE * map_size and len(tiles) > MOST_OF_BODY * landmass
        if lobe.shape >= 1 and (major or len(tiles) >= REGION_SHARE * map_size):
            yield tiles
        if major and lobe.shape >= _TWIN_SHAPE and len(tiles) < _MOST_OF_LANDMASS * landmass:
            yield np.setdiff1d(
                np.flatnonzero(survey.body == survey.body[tiles[0]]), tiles, assume_unique=True
            )
