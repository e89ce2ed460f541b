"""What each player of a save remembers of the others' cities."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from marchland.arrays import read_flag
from marchland.errors import MarchlandError
from marchland.formats.save_players import player_sections
from marchland.formats.sections import Section, SectionFile
from marchland.limits import MAX_CITY_SIZE
from marchland.world.world import World

_USUAL_HEADER = b'{"y","x","id","owner","size",'
_USUAL_ROW = re.compile(rb"\n\d+,\d+,(\d{1,9}),\d+,(\d{1,9}),")


def _remembered_sizes(section: Section) -> dict[int, int]:
    """By city id. These tables are long, so the form that servers write is read without a full parse."""
    text = section.written("dc") or b""
    rows = _USUAL_ROW.findall(text) if text.startswith(_USUAL_HEADER) else []
    if len(rows) == section.number("dc_total"):
        return {int(city): int(size) for city, size in rows}
    return {row.number("id"): row.number("size") for row in section.table("dc").values()}


def with_sightings(world: World, file: SectionFile) -> World:
    """A city may have been founded, or have grown, on a tile that a player explored long ago."""
    if world.known is None:
        return world
    cities = list(world.cities.values())
    tiles = np.array(list(world.cities), np.intp)
    last_seen: dict[int, list[tuple[int, int]]] = {}
    for number, section in sorted(player_sections(file).items()):
        # Only the player's view rests on these rows, so damage to them does not keep the map shut.
        with suppress(MarchlandError):
            if "dc_total" in section:
                sizes = _remembered_sizes(section)
                for place in np.flatnonzero(read_flag(world.known, number, tiles)).tolist():
                    city = cities[place]
                    size = min(max(sizes.get(city.id, 0), 0), MAX_CITY_SIZE)
                    if size != city.size and city.owner != number:
                        last_seen.setdefault(city.tile, []).append((number, size))
    changed = {
        city.tile: replace(city, saved=replace(city.saved, last_seen=tuple(last_seen[city.tile])))
        for city in cities
        if city.saved and city.tile in last_seen
    }
    return replace(world, cities={**world.cities, **changed}) if changed else world
