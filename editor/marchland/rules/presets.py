"""The built-in rulesets: small files of figures that stand in where Freeciv is not installed."""

import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any

from marchland.assets import RESOURCES
from marchland.rules.effects import Effect, Requirement
from marchland.rules.ruleset import Building, Extra, Nation, Ruleset, Tech, Terrain, UnitType

PRESETS = ("classic", "civ2civ3", "multiplayer", "experimental", "simulation")

Table = dict[str, Any]


def _merged(base: Table, changes: Table) -> Table:
    """Tables merge key by key, and `false` in place of a table drops it."""
    result = dict(base)
    for key, value in changes.items():
        if isinstance(result.get(key), dict) and value is False:
            del result[key]
        elif isinstance(result.get(key), dict):
            result[key] = _merged(result[key], value)
        else:
            result[key] = value
    return result


def _figures(name: str) -> Table:
    own = tomllib.loads((RESOURCES / "presets" / f"{name}.toml").read_text("utf-8"))
    return _merged(_figures(own.pop("based_on")), own) if "based_on" in own else own


def _fields(table: Table) -> Table:
    fields = {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
    for key in fields.keys() & {"requirements", "obsolete_by"}:
        fields[key] = tuple(Requirement(*row) for row in fields[key])
    return fields


@cache
def preset(name: str) -> Ruleset:
    figures = _figures(name)
    buildings = {
        building: {"genus": genus} for genus, names in figures["genus"].items() for building in names
    }
    return Ruleset(
        name=name,
        **figures["borders"],
        settings=figures["settings"],
        terrains=tuple(Terrain(key, **_fields(row)) for key, row in figures["terrains"].items()),
        extras=tuple(Extra(key, **_fields(row)) for key, row in figures["extras"].items()),
        techs=tuple(map(Tech, figures["techs"])),
        buildings=tuple(Building(key, **row) for key, row in buildings.items()),
        unit_types=tuple(UnitType(key, *row) for key, row in figures["units"].items()),
        governments=tuple(figures["governments"]),
        specialists=tuple(figures["specialists"]),
        nations=tuple(Nation(key, *row) for key, row in figures["nations"].items()),
        effects=tuple(Effect(label=key, **_fields(row)) for key, row in figures["effects"].items()),
        player_colours=tuple((r, g, b) for r, g, b in map(bytes.fromhex, figures["player_colours"])),
    )


def nearest_preset(rule_names: Iterable[str]) -> Ruleset:
    """The preset whose extras, buildings and techs are most like those that a save lists."""
    listed = set(rule_names)

    def likeness(ruleset: Ruleset) -> float:
        own = {item.name for items in (ruleset.extras, ruleset.buildings, ruleset.techs) for item in items}
        return len(own & listed) / len(own | listed)

    return max(map(preset, PRESETS), key=likeness) if listed else preset(PRESETS[0])
