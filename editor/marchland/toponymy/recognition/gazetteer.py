"""Gathers what every finder finds."""

from marchland.memo import remember
from marchland.toponymy.features import Feature
from marchland.toponymy.recognition.clusters import archipelagos, lake_districts
from marchland.toponymy.recognition.highlands import passes, ranges
from marchland.toponymy.recognition.lands import land_forms
from marchland.toponymy.recognition.ranking import ranked
from marchland.toponymy.recognition.streams import rivers
from marchland.toponymy.recognition.survey import Survey
from marchland.toponymy.recognition.waters import water_forms
from marchland.toponymy.recognition.wholes import closed_waters, landmasses

_FINDERS = (
    landmasses,
    closed_waters,
    land_forms,
    water_forms,
    archipelagos,
    lake_districts,
    ranges,
    passes,
    rivers,
)


@remember(2)
def features_of(survey: Survey) -> tuple[Feature, ...]:
    return ranked([feature for find in _FINDERS for feature in find(survey)])
