"""Effects, their requirements, and the evaluator that sums them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from marchland.arrays import Bools, Ints

CITY_RADIUS = "city_radius_sq"
CITY_VISION = "city_vision_radius_sq"
BORDER_STRENGTH = "border_strength_pct"
TILE_CLAIMABLE = "tile_claimable"
UNIT_VISION = "unit_vision_radius_sq"
BORDER_VISION = "border_vision"
BORDER_EFFECTS = (CITY_RADIUS, CITY_VISION, BORDER_STRENGTH, TILE_CLAIMABLE)

Truth = bool | Bools | None
"""For one target or for many at once. None: it cannot be decided for this kind of target."""


@dataclass(frozen=True)
class Requirement:
    kind: str
    """Lower case, as is `range`: Freeciv ignores case in both."""
    name: str
    range: str
    present: bool = True

    def __str__(self) -> str:
        return f"{'not ' * (not self.present)}{self.kind} {self.name} at range {self.range}"


@dataclass(frozen=True)
class Effect:
    kind: str
    """The effect's type in lower case."""
    value: int
    requirements: tuple[Requirement, ...] = ()
    label: str = ""
    """Its section in the ruleset, for messages."""
    multiplier: str = ""


Judge = Callable[[Requirement], Truth]
"""Says whether the thing that a requirement names is there, whatever its `present`."""


def all_met(requirements: Iterable[Requirement], judge: Judge) -> bool | Bools:
    met: bool | Bools = True
    for requirement in requirements:
        there = judge(requirement)
        if there is None:
            return False
        met = met & (there == requirement.present)
        if met is False:
            return False
    return met


def bonus(effects: Iterable[Effect], judge: Judge) -> int | Ints:
    """The sum of the effects whose requirements all hold. One that a policy scales cannot be known."""
    total: int | Ints = 0
    for effect in effects:
        if not effect.multiplier:
            total = total + np.multiply(all_met(effect.requirements, judge), effect.value)
    return total
