"""Lists of cities as CSV, for a player who has no save."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from marchland.edits.observing import ObserveCities, ObserveCity
from marchland.errors import MarchlandError, Warn, blaming, ignore
from marchland.formats.atomic import write_atomically
from marchland.formats.cells import flag_in, given_in, whole_from
from marchland.formats.compression import read_bytes
from marchland.formats.tables import decoded_table, read_table, table_bytes
from marchland.grid.grid import Grid, Position
from marchland.grid.locations import Coordinates, native
from marchland.world.world import World

_HEADINGS = {
    "name": ("name", "city", "cityname", "town"),
    "nation": ("nation", "owner", "player", "nationname", "civ", "civilization", "civilisation", "country"),
    "size": ("size", "citysize", "pop", "population", "citizens"),
    "x": ("x", "nativex", "natx", "xnative", "column", "col"),
    "y": ("y", "nativey", "naty", "ynative", "row"),
    "xy": ("xy", "native", "nativecoordinates", "coordinates", "coords", "position", "at"),
    "map_x": ("mapx", "locationx"),
    "map_y": ("mapy", "locationy"),
    "map_xy": ("location", "mapcoordinates"),
    "capital": ("capital", "iscapital"),
    "buildings": ("buildings", "improvements"),
}
"""For each column, what it may be called, without case, spaces or signs. The first that is there counts."""
_PAIR = re.compile(r"[(\[]?\s*(-?\d{1,9})\s*[,; ]\s*(-?\d{1,9})\s*[)\]]?(\s*\[-?\d+\])?")
"""As the game prints a position, perhaps with the number of its continent."""


def save_cities(world: World, path: Path) -> None:
    rows = [
        (
            *(city.name, world.nation_of(city.owner), *world.grid.position(city.tile), city.size),
            *("yes" if city.capital else "no", "; ".join(sorted(city.buildings - {"Palace"}))),
        )
        for city in sorted(
            world.cities.values(), key=lambda city: (city.owner, city.name.casefold(), city.tile)
        )
    ]
    write_atomically(path, table_bytes([("name", "nation", "x", "y", "size", "capital", "buildings"), *rows]))


def _by_column(record: Mapping[str, str]) -> dict[str, str]:
    cells = {heading.replace("_", ""): cell for heading, cell in record.items()}
    return {key: cells[name] for key, names in _HEADINGS.items() for name in names[::-1] if name in cells}


def _is_header(cells: Sequence[str]) -> bool:
    keys = _by_column(dict.fromkeys(cells, "")).keys()
    return (
        any(keys >= place for place in ({"x", "y"}, {"xy"}, {"map_x", "map_y"}, {"map_xy"})) and len(keys) > 1
    )


def _position(grid: Grid, record: Mapping[str, str]) -> Position:
    systems: dict[str, Coordinates] = {"": "native", "map_": "map"}
    for prefix, coordinates in systems.items():
        x, y, both = (given_in(record, prefix + key) for key in ("x", "y", "xy"))
        if x and y:
            return native(grid, (whole_from("x", x), whole_from("y", y)), coordinates)
        if both:
            if not (pair := _PAIR.fullmatch(both)):
                raise MarchlandError(f"write a position as (12, 7), not {both[:40]!r}")
            return native(grid, (int(pair[1]), int(pair[2])), coordinates)
    raise MarchlandError("the city needs x and y")


def _owner(world: World, record: Mapping[str, str]) -> int | str | None:
    cell = record.get("nation", "")
    if any(cell == player.nation for player in world.players.values()):
        return cell
    given = given_in(record, "nation")
    return whole_from("the player", given) if re.fullmatch(r"\d+([.,]0*)?", given) else given or None


def _city(world: World, record: Mapping[str, str]) -> ObserveCity:
    size, buildings = (given_in(record, key) for key in ("size", "buildings"))
    return ObserveCity(
        _position(world.grid, record),
        _owner(world, record),
        record.get("name", ""),
        whole_from("the size", size) if size else None,
        tuple(filter(None, map(str.strip, re.split("[;|,]", buildings)))) if buildings else None,
        flag_in(record, "capital") if given_in(record, "capital") else None,
    )


def is_city_list(path: Path) -> bool:
    """Whether a table is of cities rather than of place names, which have no size."""
    text = decoded_table(read_bytes(path), path, ignore)

    def is_of_cities(cells: Sequence[str]) -> bool:
        telling = {"nation", "city"} & set(cells) or "size" in _by_column(dict.fromkeys(cells, ""))
        return _is_header(cells) and bool(telling) and "layer" not in cells

    return read_table(text, is_of_cities, path) is not None


def read_cities(world: World, path: Path, warn: Warn = ignore) -> ObserveCities:
    """The edit that enters the listed cities, or brings them up to date."""
    rows = read_table(decoded_table(read_bytes(path), path, warn), _is_header, path)
    if rows is None:
        raise MarchlandError("no line is a header with columns such as name, nation, x, y and size", path)
    cities, lines = [], dict[Position, int]()
    for line, record in rows:
        with blaming(path, line):
            cities.append(city := _city(world, _by_column(record)))
        if (first := lines.setdefault(city.at, line)) != line:
            raise MarchlandError(f"line {first} already has a city at {city.at[0]}, {city.at[1]}", path, line)
    return ObserveCities(tuple(cities), str(path), tuple(lines.values()))
