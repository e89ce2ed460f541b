"""Oceans, seas, gulfs and straits."""

from collections.abc import Iterable, Iterator

import numpy as np

from marchland.arrays import Ints
from marchland.toponymy.features import Feature, FeatureKind
from marchland.toponymy.recognition.forms import Forms, forms_of
from marchland.toponymy.recognition.lobes import Depth, Lobe
from marchland.toponymy.recognition.survey import Survey
from marchland.toponymy.recognition.tile_sets import largest_piece, overlap, shared
from marchland.toponymy.recognition.wholes import (
    GREAT_SHARE,
    LEAST_SEA,
    MOST_OF_BODY,
    REGION_SHARE,
    is_closed,
)

_SEA_SHARE, _LEAST_SMALL_SEA = 0.005, 16
_SEA_BREADTH = 0.15
"""The square of a sea's width against its area: an estuary is no sea, however long."""
_BIGHT_SHARE = 0.02
_OPEN = 0.25
"""An ocean's map edge against its shore."""
_VAST_SHARE, _VAST_OPEN = 0.2, 0.1
_ARM = (0.25, 0.6)
"""The least and the most of a sea that a great arm takes."""
_ARM_FLARE, _ARM_WITHIN = 1.2, 0.9
_ALIKE, _OUTER_ALIKE = 0.6, 0.4
_OUTER_WEIGHT = 0.7
_ENCLOSED = 0.1
"""The most map edge, against shore, of water that islands enclose."""
_SAME_BASIN = 0.8


def water_forms(survey: Survey) -> Iterator[Feature]:
    grid = survey.grid
    forms = forms_of(survey, GREAT_SHARE * grid.size, water=True)
    for neck, tiles in forms.necks:
        if survey.body_size[tiles].max() >= LEAST_SEA:
            yield Feature("strait", tiles, neck.prominence)
    for basin in forms.basins:
        if not is_closed(survey, survey.body_size[basin.tiles[0]]):
            vast = len(basin.tiles) >= _VAST_SHARE * grid.size
            open_water = grid.wrap_x or grid.wrap_y or basin.openness > (_VAST_OPEN if vast else _OPEN)
            yield Feature("ocean" if open_water else "sea", basin.tiles)
    inlets = [(_inlet_kind(survey, lobe), lobe) for lobe in forms.lobes if _is_inlet(survey, forms, lobe)]
    found = [Feature(kind, lobe.tiles, lobe.prominence) for kind, lobe in inlets]
    for kind, lobe in inlets:
        if kind == "sea":
            found += _outer_water(survey, lobe, forms.lobes)
    yield from found
    yield from _enclosed_waters(survey, forms, found)


def _enclosed_waters(survey: Survey, forms: Forms, inlets: list[Feature]) -> Iterator[Feature]:
    """Water ringed by islands has so many ways out that no one chord cuts it off."""
    grid = survey.grid
    for chamber in forms.chambers:
        tiles, body = chamber.tiles, survey.body_size[chamber.tiles[0]]
        oceanic = (grid.wrap_x or grid.wrap_y) and len(tiles) >= GREAT_SHARE * grid.size
        if oceanic or chamber.openness >= _ENCLOSED or is_closed(survey, body):
            continue
        if not (
            _any_alike(tiles, (each.tiles for each in inlets), _OUTER_ALIKE)
            or _any_alike(tiles, (each.tiles for each in forms.basins), _SAME_BASIN)
        ):
            kind: FeatureKind = "sea" if _is_sea_sized(survey, tiles) else "gulf"
            yield Feature(kind, tiles, _OUTER_WEIGHT * len(tiles) ** 0.5)


def _any_alike(tiles: Ints, others: Iterable[Ints], least: float) -> bool:
    # Sets of unlike size, or in other rows, cannot overlap so much, and most are such.
    return any(
        least * len(tiles) <= len(other) <= len(tiles) / least
        and other[0] <= tiles[-1]
        and tiles[0] <= other[-1]
        and overlap(tiles, other) >= least
        for other in others
    )


def _outer_water(survey: Survey, sea: Lobe, lobes: list[Lobe]) -> Iterator[Feature]:
    """What is left of a sea without a great arm, as the Caribbean is without the Gulf of Mexico."""
    low, high = (share * len(sea.tiles) for share in _ARM)
    others = [lobe for lobe in lobes if low <= len(lobe.tiles) < len(sea.tiles)]
    arms = (
        arm
        for arm in others
        if len(arm.tiles) <= high
        and arm.shape >= 1
        and arm.flare >= _ARM_FLARE
        and shared(arm.tiles, sea.tiles) >= _ARM_WITHIN * len(arm.tiles)
    )
    if arm := next(arms, None):
        rest = largest_piece(survey.grid, np.setdiff1d(sea.tiles, arm.tiles, assume_unique=True))
        if len(rest) >= _LEAST_SMALL_SEA and all(overlap(rest, lobe.tiles) < _OUTER_ALIKE for lobe in others):
            yield Feature(
                "sea" if _is_sea_sized(survey, rest) else "gulf", rest, _OUTER_WEIGHT * len(rest) ** 0.5
            )


def _is_inlet(survey: Survey, forms: Forms, lobe: Lobe) -> bool:
    grid, size, body = survey.grid, len(lobe.tiles), survey.body_size[lobe.tiles[0]]
    great = GREAT_SHARE * grid.size
    if body < LEAST_SEA or (body < great and size > MOST_OF_BODY * body):
        return False
    if lobe.depth != Depth.DEEP:
        return size <= _BIGHT_SHARE * grid.size
    if size < great:
        return True
    # On a world map, water this great is an ocean or a slice of one.
    if grid.wrap_x or grid.wrap_y or lobe.shape < 1:
        return False
    return all(overlap(lobe.tiles, basin.tiles) < _ALIKE for basin in forms.basins)


def _is_sea_sized(survey: Survey, tiles: Ints) -> bool:
    return len(tiles) >= max(_LEAST_SMALL_SEA, _SEA_SHARE * survey.grid.size)


def _inlet_kind(survey: Survey, lobe: Lobe) -> FeatureKind:
    size, map_size = len(lobe.tiles), survey.grid.size
    roomy = _is_sea_sized(survey, lobe.tiles) and lobe.width**2 >= _SEA_BREADTH * size
    return "sea" if roomy and (lobe.swells or size >= REGION_SHARE * map_size) else "gulf"
