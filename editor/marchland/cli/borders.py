from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from typing import Any

from marchland.borders.why import Explanation
from marchland.cli.options import add_map_arguments, columns, map_from, report
from marchland.errors import MarchlandError
from marchland.grid.grid import Position

SUMMARY = "list each player's territory, or explain one tile"


def position(text: str) -> Position:
    try:
        x, y = map(int, text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"write the tile as X,Y, not {text!r}") from None
    return x, y


def configure(parser: ArgumentParser) -> None:
    add_map_arguments(parser)
    parser.add_argument("--why", type=position, metavar="X,Y", help="explain this tile's owner")


def _explanation_lines(why: Explanation, nations: dict[int, str]) -> list[str]:
    rows: list[tuple[object, ...]] = [("Source", "Nation", "Note", "Size", "Dist^2", "Reach^2", "Strength")]
    for each in filter(None, (why.holder, *why.rivals)):
        note = "holds it" if each is why.holder else each.obstacle or ""
        strength = "own tile" if each.strength is None else each.strength
        nation = nations.get(each.player, each.player)
        rows.append((each.name, nation, note, each.size or "-", each.distance_sq, each.radius_sq, strength))
    heading = f"Tile {why.at[0]}, {why.at[1]}: {nations.get(why.owner, 'unclaimed')}"
    return [heading, why.sentence, *(["", *columns(rows, left=3)] if rows[1:] else [])]


def run(arguments: Namespace) -> int:
    opened = map_from(arguments)
    borders = opened.borders()
    data: dict[str, Any] = {
        "owner": borders.owner.tolist(),
        "source": borders.source.tolist(),
        "territory": [asdict(each) | {"tiles": each.tiles} for each in borders.territory],
    }
    if arguments.why:
        try:
            why = opened.why(*arguments.why)
        except MarchlandError as error:
            raise MarchlandError(f"--why: {error}", arguments.file) from None
        data["why"] = asdict(why)
        lines = _explanation_lines(why, {each.player: each.nation for each in borders.territory})
    else:
        ranked = sorted(borders.territory, key=lambda each: -each.tiles)
        rows = [(each.nation, each.player, each.cities, each.land, each.water, each.tiles) for each in ranked]
        lines = (
            columns([("Nation", "Player", "Cities", "Land", "Water", "Tiles"), *rows])
            if rows
            else ["No players."]
        )
    report(arguments, data, lines)
    return 0
