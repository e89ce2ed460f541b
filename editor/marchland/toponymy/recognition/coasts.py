"""Says what the forms of land and water are."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from marchland.arrays import Ints
from marchland.toponymy.features import Feature, FeatureKind
from marchland.toponymy.recognition.forms import Forms, forms_of
from marchland.toponymy.recognition.lobes import Lobe
from marchland.toponymy.recognition.survey import Survey
from marchland.toponymy.recognition.tile_sets import overlap
from marchland.toponymy.recognition.wholes import GREAT_SHARE, LEAST_SEA, is_closed

# Shares of the map.
_REGION_SHARE = 0.03
_BIGHT_SHARE = 0.02
_BROAD_SHARE = 0.01

_MOST_OF_BODY = 0.3
_BROAD_BOLDNESS = 1.5
_TWIN_SHAPE = 10
_WHOLE = 0.75
_ALIKE = 0.6
_OPEN = 0.25
_SEA_SCALE = 0.4
"""The least sea, against the root of the map's tiles."""
_SEA_BREADTH = 0.15


def land_forms(survey: Survey) -> Iterator[Feature]:
    forms = forms_of(survey, _REGION_SHARE * survey.grid.size, water=False)
    yield from (Feature("isthmus", tiles, neck.prominence) for neck, tiles in forms.necks)
    yield from (Feature("peninsula", lobe.tiles) for lobe in forms.lobes if _is_peninsula(survey, lobe))
    regions: list[Ints] = []
    for tiles in _regions(survey, forms):
        if all(overlap(tiles, region) < _ALIKE for region in regions):
            regions.append(tiles)
            yield Feature("subcontinent", tiles)


def _is_peninsula(survey: Survey, lobe: Lobe) -> bool:
    share = len(lobe.tiles) / survey.grid.size
    if share >= _REGION_SHARE or len(lobe.tiles) > _MOST_OF_BODY * survey.body_size[lobe.tiles[0]]:
        return False
    # A broad corner of a continent is none.
    return share < _BROAD_SHARE or (lobe.shape >= 1 and lobe.shape * lobe.flare >= _BROAD_BOLDNESS)


def _regions(survey: Survey, forms: Forms) -> Iterator[Ints]:
    map_size = survey.grid.size
    yield from (
        each.tiles for each in forms.basins if len(each.tiles) < _WHOLE * survey.body_size[each.tiles[0]]
    )
    for lobe in forms.lobes:
        tiles, landmass = lobe.tiles, survey.body_size[lobe.tiles[0]]
        major = landmass >= GREAT_SHARE * map_size and len(tiles) > _MOST_OF_BODY * landmass
        if lobe.shape >= 1 and (major or len(tiles) >= _REGION_SHARE * map_size):
            yield tiles
        if major and lobe.shape >= _TWIN_SHAPE:
            yield np.setdiff1d(
                np.flatnonzero(survey.body == survey.body[tiles[0]]), tiles, assume_unique=True
            )


def water_forms(survey: Survey) -> Iterator[Feature]:
    grid = survey.grid
    forms = forms_of(survey, GREAT_SHARE * grid.size, water=True)
    for neck, tiles in forms.necks:
        if survey.body_size[tiles].max() >= LEAST_SEA:
            yield Feature("strait", tiles, neck.prominence)
    for basin in forms.basins:
        if not is_closed(survey, survey.body_size[basin.tiles[0]]):
            open_water = grid.wrap_x or grid.wrap_y or basin.openness > _OPEN
            yield Feature("ocean" if open_water else "sea", basin.tiles)
    for lobe in forms.lobes:
        if _is_inlet(survey, forms, lobe):
            yield Feature(_inlet_kind(survey, lobe), lobe.tiles)


def _is_inlet(survey: Survey, forms: Forms, lobe: Lobe) -> bool:
    grid, size, body = survey.grid, len(lobe.tiles), survey.body_size[lobe.tiles[0]]
    great = GREAT_SHARE * grid.size
    if body < LEAST_SEA or (body < great and size > _MOST_OF_BODY * body):
        return False
    if lobe.bight:
        return size <= _BIGHT_SHARE * grid.size
    if size < great:
        return True
    # On a world map, water this great is an ocean or a slice of one.
    if grid.wrap_x or grid.wrap_y or lobe.shape < 1:
        return False
    return all(overlap(lobe.tiles, basin.tiles) < _ALIKE for basin in forms.basins)


def _inlet_kind(survey: Survey, lobe: Lobe) -> FeatureKind:
    size, map_size = len(lobe.tiles), survey.grid.size
    roomy = size >= _SEA_SCALE * sqrt(map_size) and lobe.width**2 >= _SEA_BREADTH * size
    return "sea" if roomy and (lobe.swells or size >= _REGION_SHARE * map_size) else "gulf"
