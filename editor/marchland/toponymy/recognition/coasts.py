"""Says what the forms of land and water are."""

from collections.abc import Iterator

from marchland.toponymy.features import Feature
from marchland.toponymy.recognition.basins import BASIN
from marchland.toponymy.recognition.forms import forms_of
from marchland.toponymy.recognition.survey import Survey
from marchland.toponymy.recognition.tile_sets import overlap
from marchland.toponymy.recognition.wholes import GREAT_SHARE, LEAST_SEA

_REGION_SHARE = 0.03
_BROAD_SHARE = 0.01
_MOST_OF_BODY = 0.3
_ALIKE = 0.6
_OPEN = 0.25


def land_forms(survey: Survey) -> Iterator[Feature]:
    map_size = survey.grid.size
    forms = forms_of(survey, survey.land, _REGION_SHARE * map_size)
    yield from (Feature("isthmus", tiles, neck.prominence) for neck, tiles in forms.necks)
    regions = [each.tiles for each in forms.basins if len(each.tiles) < survey.body_size[each.tiles[0]]]
    for lobe in forms.lobes:
        tiles, size = lobe.tiles, len(lobe.tiles)
        if size >= _REGION_SHARE * map_size:
            if lobe.shape >= 1 and all(overlap(tiles, region) < _ALIKE for region in regions):
                regions.append(tiles)
        elif size <= _MOST_OF_BODY * survey.body_size[tiles[0]] and (
            size < _BROAD_SHARE * map_size or lobe.shape >= 1
        ):
            yield Feature("peninsula", tiles)
    yield from (Feature("subcontinent", tiles) for tiles in regions)


def water_forms(survey: Survey) -> Iterator[Feature]:
    grid = survey.grid
    great, wraps = GREAT_SHARE * grid.size, grid.wrap_x or grid.wrap_y
    forms = forms_of(survey, survey.water, great)
    for neck, tiles in forms.necks:
        if survey.body_size[tiles].max() >= LEAST_SEA:
            yield Feature("strait", tiles, neck.prominence)
    for basin in forms.basins:
        yield Feature("ocean" if wraps or basin.openness > _OPEN else "sea", basin.tiles)
    for lobe in forms.lobes:
        tiles, size, body = lobe.tiles, len(lobe.tiles), survey.body_size[lobe.tiles[0]]
        if body < LEAST_SEA or (body < great and size > _MOST_OF_BODY * body):
            continue
        if size >= great and (
            wraps or lobe.shape < 1 or any(overlap(tiles, each.tiles) >= _ALIKE for each in forms.basins)
        ):
            continue
        sea = size >= LEAST_SEA and (lobe.swell >= BASIN or size >= _REGION_SHARE * grid.size)
        yield Feature("sea" if sea else "gulf", tiles)
