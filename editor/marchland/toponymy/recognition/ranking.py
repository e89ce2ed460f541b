"""Puts features in order of prominence, and finds what each lies in."""

from dataclasses import replace
from math import sqrt

import numpy as np

from marchland.arrays import frozen
from marchland.toponymy.features import Feature
from marchland.toponymy.recognition.survey import Survey


def ranked(survey: Survey, found: list[Feature]) -> tuple[Feature, ...]:
    return tuple(
        replace(each, tiles=frozen(np.sort(each.tiles)), prominence=sqrt(len(each.tiles)))
        for each in sorted(found, key=lambda each: -len(each.tiles))
    )
