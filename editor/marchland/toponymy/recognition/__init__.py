"""Finding a map's geography. docs/names.md lists the kinds."""

from collections.abc import Callable

from marchland.toponymy.features import Feature
from marchland.toponymy.recognition.survey import survey_of
from marchland.world.world import World


def recognise(world: World, progress: Callable[[float], None] = lambda share: None) -> tuple[Feature, ...]:
    """The most prominent first. The same tuple comes back until coasts, highlands or rivers change.

    `progress` is told the share that is done, and may raise to stop the work.
    """
    # Its imports are slow, and most runs of the program never need them.
    from marchland.toponymy.recognition.gazetteer import features_of

    return features_of(survey_of(world), progress)
