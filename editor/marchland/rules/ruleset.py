"""What Marchland keeps of a ruleset. Every name is a rule name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from marchland.rules.effects import Effect, Requirement

Colour = tuple[int, int, int]
Scalar = str | int | float | bool
ExtraKind = Literal["resource", "river", "road", "base", "improvement", "other"]


@dataclass(frozen=True)
class Terrain:
    name: str
    identifier: str
    water: bool = False
    food: int = 0
    shield: int = 0
    trade: int = 0
    resources: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    alterations: tuple[str, ...] = ()
    """Which of CanIrrigate, CanMine, CanRoad and CanBase hold."""
    native_to: tuple[str, ...] = ()
    """Unit classes."""
    colour: Colour | None = None


UNKNOWN_TERRAIN = Terrain("Unknown", "u", flags=("NoCities",))


@dataclass(frozen=True)
class Extra:
    name: str
    kind: ExtraKind = "other"
    identifier: str = ""
    """A resource's letter in saves before 3.0."""
    food: int = 0
    shield: int = 0
    trade: int = 0
    border_sq: int = -1
    vision_sq: int = -1
    requirements: tuple[Requirement, ...] = ()
    """Those about the tile that it stands on."""
    conflicts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tech:
    name: str
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Building:
    name: str
    genus: str = "Improvement"
    obsolete_by: tuple[Requirement, ...] = ()
    """Any one of them suffices."""


@dataclass(frozen=True)
class UnitType:
    name: str
    unit_class: str = "Land"
    hitpoints: int = 10
    fuel: int = 0
    vision_sq: int = 2


@dataclass(frozen=True)
class Nation:
    name: str
    plural: str = ""
    style: str = ""
    groups: tuple[str, ...] = ()
    leaders: tuple[str, ...] = ()
    cities: tuple[str, ...] = ()
    colour: Colour | None = None
    playable: bool = True


@dataclass(frozen=True)
class Ruleset:
    name: str
    location: str = ""
    """The folder that it was read from; empty for a built-in preset."""
    radius_sq_city: int = 17
    size_effect: int = 1
    radius_sq_city_permanent: int = 0
    init_city_radius_sq: int = 5
    claims_by_effect: bool = False
    """From 3.3, Tile_Claimable replaces the built-in rules for land and water."""
    settings: Mapping[str, Scalar] = field(default_factory=dict)
    terrains: tuple[Terrain, ...] = ()
    extras: tuple[Extra, ...] = ()
    techs: tuple[Tech, ...] = ()
    buildings: tuple[Building, ...] = ()
    unit_types: tuple[UnitType, ...] = ()
    governments: tuple[str, ...] = ()
    specialists: tuple[str, ...] = ()
    nations: tuple[Nation, ...] = ()
    effects: tuple[Effect, ...] = ()
    player_colours: tuple[Colour, ...] = ()

    @cached_property
    def bases(self) -> tuple[Extra, ...]:
        return tuple(extra for extra in self.extras if extra.kind == "base")

    @cached_property
    def _effects_by_kind(self) -> dict[str, tuple[Effect, ...]]:
        kinds = {effect.kind for effect in self.effects}
        return {kind: tuple(effect for effect in self.effects if effect.kind == kind) for kind in kinds}

    def effects_of(self, kind: str) -> tuple[Effect, ...]:
        return self._effects_by_kind.get(kind, ())

    @cached_property
    def _nations_by_name(self) -> dict[str, Nation]:
        return {nation.name.casefold(): nation for nation in self.nations}

    def nation(self, name: str) -> Nation:
        """The ruleset's nation, or a bare one of that name."""
        return self._nations_by_name.get(name.casefold()) or Nation(name)

    @cached_property
    def _buildings_by_name(self) -> dict[str, Building]:
        return {building.name.casefold(): building for building in self.buildings}

    def building(self, name: str) -> Building:
        """The ruleset's building, or a bare one of that name."""
        return self._buildings_by_name.get(name.casefold()) or Building(name)
