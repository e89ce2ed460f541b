"""Reads a ruleset of any dialect from 2.3 to 3.4."""

import re
from collections.abc import Iterator
from dataclasses import replace

from marchland.errors import MarchlandError
from marchland.formats.ruleset_files import RulesetFiles
from marchland.formats.sections import Fields, Section, SectionFile
from marchland.formats.syntax import rule_name
from marchland.rules.effects import TILE_CLAIMABLE, Effect, Requirement
from marchland.rules.ruleset import (
    Building,
    Colour,
    Extra,
    ExtraKind,
    Nation,
    Ruleset,
    Scalar,
    Tech,
    Terrain,
    UnitType,
)
from marchland.rules.settings import NUMBERS, server_value

_NUMERIC_REQUIREMENTS = {
    "minsize",
    "maxdistancesq",
    "maxregiontiles",
    "maxunitsontile",
    "minturn",
    "turn",
    "age",
}
_ABOUT_THE_TILE = {
    "terrain",
    "terrainclass",
    "terrainflag",
    "terrainalter",
    "extra",
    "special",
    "road",
    "base",
}
_WORKS = {
    "Irrigation": Requirement("terrainalter", "CanIrrigate", "local"),
    "Mine": Requirement("terrainalter", "CanMine", "local"),
}
# What rulesets before 2.6 have built in and do not list.
_OLD_SPECIALS = (
    Extra("Irrigation", "improvement", requirements=(_WORKS["Irrigation"],)),
    Extra("Mine", "improvement", requirements=(_WORKS["Mine"],)),
    Extra("Farmland", "improvement", requirements=(_WORKS["Irrigation"],)),
    *(Extra(name) for name in ("Pollution", "Hut", "Fallout")),
)
_OLD_ROADS = Extra("Road", "road"), Extra("Railroad", "road"), Extra("River", "river")


def read_ruleset(files: RulesetFiles) -> Ruleset:
    game, terrain, cities = files.part("game"), files.part("terrain"), files.part("cities")
    if not game.sections:
        raise game.error(None, "the file is empty")
    effects = tuple(map(_effect, files.part("effects").starting_with("effect_")))
    release = re.match(r"\+Freeciv-(\d+)\.(\d+)-ruleset", game["datafile"].text("options", ""))
    return Ruleset(
        name=files.folder.name,
        location=str(files.folder),
        radius_sq_city=_number(game["borders"], "radius_sq_city"),
        size_effect=_number(game["borders"], "size_effect"),
        radius_sq_city_permanent=_number(game["borders"], "radius_sq_city_permanent"),
        init_city_radius_sq=_number(game["civstyle"], "init_city_radius_sq"),
        claims_by_effect=any(effect.kind == TILE_CLAIMABLE for effect in effects)
        or bool(release and (int(release[1]), int(release[2])) >= (3, 3)),
        settings=server_settings(game["settings"]),
        terrains=tuple(_terrain(section, terrain) for section in terrain.starting_with("terrain_")),
        extras=_extras(terrain),
        techs=tuple(
            Tech(_name(each), each.names("flags")) for each in files.part("techs").starting_with("advance_")
        ),
        buildings=tuple(map(_building, files.part("buildings").starting_with("building_"))),
        unit_types=tuple(map(_unit_type, files.part("units").starting_with("unit_"))),
        governments=tuple(map(_name, files.part("governments").starting_with("government_"))),
        specialists=tuple(map(_name, cities.starting_with("specialist_"))),
        nations=tuple(
            _nation(each) for each in files.part("nations").starting_with("nation") if "name" in each
        ),
        effects=effects,
        player_colours=tuple(filter(None, map(colour, game["playercolors"].table("colorlist").values()))),
    )


def server_settings(section: Section) -> dict[str, Scalar]:
    """The table `set` of a save or a ruleset."""
    rows = section.table("set")
    count = section.number("set_count", len(rows))
    settings = {}
    for row in (row for number, row in rows.items() if number < count and "value" in row):
        key = row.text("name")
        try:
            settings[key] = server_value(key, row.value("value"))
        except MarchlandError as error:
            raise row.error("value", error.cause) from None
    return settings


def colour(fields: Fields, prefix: str = "") -> Colour | None:
    if f"{prefix}r" not in fields:
        return None
    red, green, blue = (min(max(fields.number(prefix + part, 0), 0), 255) for part in "rgb")
    return red, green, blue


def _number(section: Section, key: str) -> int:
    value = section.number(key, getattr(Ruleset, key))
    try:
        return NUMBERS[key].checked(value)
    except MarchlandError as error:
        raise section.error(key, error.cause) from None


def _name(section: Section) -> str:
    return rule_name(section.name("rule_name" if "rule_name" in section else "name"))


def _requirements(section: Section, key: str, *, inverted: bool = False) -> Iterator[Requirement]:
    for row in section.table(key).values():
        kind = row.text("type").lower()
        name = row.text("name")
        if kind in _NUMERIC_REQUIREMENTS and not re.fullmatch(r"[+-]?\d{1,9}", name):
            raise row.error("name", f"the requirement {kind} needs a whole number, not {name[:40]!r}")
        present = row.flag("present", True) != row.flag("negated", False)
        yield Requirement(kind, rule_name(name), row.text("range").lower(), present != inverted)


def _effect(section: Section) -> Effect:
    requirements = list(_requirements(section, "reqs"))
    if not re.search(r"\b3\.\d|Devel", section.file["datafile"].text("options", "")):
        # From 3.0 the server passes over `nreqs`, unless the file declares itself older.
        requirements += _requirements(section, "nreqs", inverted=True)
    return Effect(
        kind=section.text("type" if "type" in section else "name").lower(),
        value=section.number("value", 1),
        requirements=tuple(requirements),
        label=section.title,
        multiplier=section.text("multiplier", ""),
    )


def _terrain(section: Section, file: SectionFile) -> Terrain:
    flags = section.names("flags")
    water = section.text("class", "Oceanic" if "Oceanic" in flags else "Land").lower() == "oceanic"
    allowed = {
        "CanIrrigate": section.number("irrigation_time", 0) > 0
        and section.text("irrigation_result", "yes") == "yes",
        "CanMine": section.number("mining_time", 0) > 0 and section.text("mining_result", "yes") == "yes",
        "CanRoad": section.number("road_time", 0) > 0,
        "CanBase": section.number("base_time", 1) > 0,
    }
    return Terrain(
        name=_name(section),
        identifier=section.text("identifier"),
        water=water,
        food=section.number("food", 0),
        shield=section.number("shield", 0),
        trade=section.number("trade", 0),
        # 2.3 names a resource by its section.
        resources=tuple(
            _name(file[each]) if each in file.sections else each for each in section.names("resources")
        ),
        flags=flags,
        alterations=tuple(alteration for alteration, holds in allowed.items() if holds),
        native_to=section.names("native_to"),
        colour=colour(section, "color."),
    )


def _extra(section: Section) -> Extra:
    requirements = [each for each in _requirements(section, "reqs") if each.kind in _ABOUT_THE_TILE]
    works = [_WORKS[cause] for cause in section.names("causes") if cause in _WORKS]
    kind: ExtraKind = "improvement" if works else "other"
    return Extra(
        _name(section), kind, requirements=(*requirements, *works[:1]), conflicts=section.names("conflicts")
    )


def _extras(file: SectionFile) -> tuple[Extra, ...]:
    """From 2.6 the sections of bases, roads and resources add to an [extra_*]; before, each stands alone."""
    listed = list(map(_extra, file.starting_with("extra_")))
    built_in = () if listed else _OLD_SPECIALS + (() if file.starting_with("road_") else _OLD_ROADS)
    extras = {extra.name.casefold(): extra for extra in (*listed, *built_in)}

    def linked(prefix: str) -> Iterator[tuple[Section, Extra]]:
        for section in file.starting_with(prefix):
            if "extra" not in section:
                yield section, _extra(section)
            elif (name := rule_name(section.text("extra")).casefold()) in extras:
                yield section, extras[name]
            else:
                raise section.error("extra", f"there is no extra {section.text('extra')!r}")

    for section, extra in linked("base_"):
        reach, vision = section.number("border_sq", -1), section.number("vision_main_sq", -1)
        extras[extra.name.casefold()] = replace(
            extra, kind="base", border_sq=max(reach, -1), vision_sq=vision
        )
    for section, extra in linked("road_"):
        extras[extra.name.casefold()] = replace(
            extra, kind="river" if "River" in section.names("flags") else "road"
        )
    for section, extra in linked("resource_"):
        food, shield, trade = (section.number(key, 0) for key in ("food", "shield", "trade"))
        extras[extra.name.casefold()] = replace(
            extra,
            kind="resource",
            identifier=section.text("identifier", ""),
            food=food,
            shield=shield,
            trade=trade,
        )
    return tuple(extras.values())


def _building(section: Section) -> Building:
    obsolete_by = tuple(_requirements(section, "obsolete_by"))
    genus = section.text("genus", "Improvement")
    written = section.written("obsolete_by") or b"{"
    if not written.startswith(b"{") and section.text("obsolete_by") not in ("None", "Never", ""):
        scope = "world" if genus == "GreatWonder" else "player"
        obsolete_by = (Requirement("tech", section.text("obsolete_by"), scope),)
    return Building(_name(section), genus, obsolete_by)


def _unit_type(section: Section) -> UnitType:
    unit_class = rule_name(section.text("class", "Land"))
    figures = (section.number(*each) for each in (("hitpoints", 10), ("fuel", 0), ("vision_radius_sq", 2)))
    return UnitType(_name(section), unit_class, *figures)


def _nation(section: Section) -> Nation:
    return Nation(
        name=_name(section),
        plural=rule_name(section.text("plural", "")),
        style=section.text("style", ""),
        groups=section.names("groups"),
        leaders=tuple(row.text("name") for row in list(section.table("leaders").values())[:3]),
        cities=tuple(name.partition("(")[0].strip() for name in section.names("cities")),
        colour=colour(section, "color."),
        playable=section.flag("is_playable", True),
    )
