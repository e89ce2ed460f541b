"""The general kind of each terrain, and the kind of each improvement."""

from functools import lru_cache

from marchland.rules.naming import GeneralKind
from marchland.rules.ruleset import Extra, Terrain
from marchland.world.world import World

_WORDS: dict[GeneralKind, tuple[str, ...]] = {
    "elevated": ("mountain", "hill", "highland", "volcan", "peak"),
    "wet": ("forest", "jungle", "swamp", "marsh", "wood"),
    "desolate": ("desert", "tundra", "glacier", "arctic", "waste"),
    "agricultural": ("plain", "grass", "steppe", "savanna", "prairie"),
}
WORKS = ("irrigation", "mine")


@lru_cache(maxsize=1024)
def natural_kind(terrain: Terrain) -> GeneralKind:
    """By its name where that tells, else by what it yields and what can be done to it."""
    if terrain.water:
        return "sea"
    for kind, words in _WORDS.items():
        if any(word in terrain.name.casefold() for word in words):
            return kind
    if {"Frozen", "NoCities", "Oil"} & set(terrain.flags):
        return "desolate"
    if "CanMine" in terrain.alterations and terrain.food < 2:
        return "elevated"
    if "CanIrrigate" in terrain.alterations:
        return "agricultural" if terrain.food + terrain.shield >= 2 else "desolate"
    return "wet" if terrain.food else "desolate"


def general_kind(world: World, terrain: Terrain) -> GeneralKind:
    return world.terrain_kinds.get(terrain.name) or natural_kind(terrain)


def works_kind(extra: Extra) -> str:
    """One of WORKS, or nothing. Farmland counts as irrigation, and an oil well as a mine."""
    if extra.kind != "improvement":
        return ""
    words = " ".join([extra.name, *(each.name for each in extra.requirements if each.present)]).casefold()
    return "irrigation" if "irrigat" in words or "farm" in words else "mine"
