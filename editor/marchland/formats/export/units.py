"""The rows of the units: their homes, their transports and their orders."""

from marchland.arrays import Bools
from marchland.formats.export import blanks
from marchland.formats.export.editor import RowEditor
from marchland.formats.export.job import Job
from marchland.formats.export.vectors import Vector
from marchland.grid.grid import NOWHERE
from marchland.rules.ruleset import UnitType
from marchland.world.pieces import Unit

NOT_CARRIED = -1
_AI_LINKS = [ai + link for ai in ("", "texai") for link in ("passenger", "ferryboat", "charge", "bodyguard")]


def read_unit_rows(job: Job) -> list[RowEditor]:
    """To be read before a player is dropped."""
    return [row for number in sorted(job.before.players) for row in job.player(number).rows("u", "nunits")]


def write_units(job: Job, old_rows: list[RowEditor], reworked: Bools) -> None:
    """`reworked` are the tiles whose terrain or extras changed, or that gained or lost a city."""
    world, before = job.world, job.before
    same_cities = {city.id: city.owner for city in world.cities.values()} == {
        city.id: city.owner for city in before.cities.values()
    }
    undisturbed = not (job.reshaped or job.gone or job.target.switched or reworked.any())
    if world.units == before.units and same_cities and undisturbed:
        return
    rows = {row.number("id"): row for row in old_rows if row.number("id") in world.units}
    types = {kind.name.casefold(): kind for kind in job.target.ruleset.unit_types}
    units = _fit_units(job, rows, types, reworked)
    homes = {city.id: city.owner for city in world.cities.values()}
    activities = Vector(job.file["savefile"], "activities").names
    idleness = blanks.idleness(job.version, activities.index("Idle") if "Idle" in activities else 0)
    listed: dict[int, list[RowEditor]] = {number: [] for number in world.players}
    blank_rows: dict[int, RowEditor] = {}
    staying = [key for key in rows if key in units and before.units[key].owner == units[key].owner]
    for key in dict.fromkeys([*staying, *sorted(units)]):
        unit, old, mates = units[key], before.units.get(key), listed[units[key].owner]
        if old is None:
            if unit.owner not in blank_rows:
                model = next(iter(mates or old_rows), None)
                blank_rows[unit.owner] = blanks.row_like(model, blanks.unit(job.version) | idleness)
            row = RowEditor(blank_rows[unit.owner].cells)
            row.update({"id": key, "born": world.turn})
        else:
            row = rows[key]
            if old.owner != unit.owner:
                blanks.widen(row, next(iter(mates), None))
            if _displaced(job, unit, old) or reworked[unit.tile] or old.owner != unit.owner:
                row.reset(idleness | blanks.NO_ORDERS | blanks.NO_GOAL | blanks.NO_DECISION)
            elif job.reshaped:
                _carry_orders(job, row)
        job.place(row, unit.tile)
        if old is None or old.kind != unit.kind or job.target.switched:
            kind = types.get(unit.kind.casefold(), UnitType(unit.kind))
            health = (
                min(row.number("hp"), kind.hitpoints) if old and old.kind == unit.kind else kind.hitpoints
            )
            row.update({"type_by_name": unit.kind, "hp": health, "fuel": kind.fuel})
            row.reset(
                {"carrying": "", "veteran": min(row.number("veteran", 0), int(not job.target.switched))}
            )
        if old is None or old.owner != unit.owner or row.number("nationality", unit.owner) in job.gone:
            row.set("nationality", unit.owner)
        row.set("homecity", unit.home_city if homes.get(unit.home_city) == unit.owner else 0)
        if not _carried(job, units, unit, row):
            row.reset({"transported_by": NOT_CARRIED})
        for link in _AI_LINKS:
            other = row.number(link, 0)
            if other > 0 and (units[other].owner if other in units else homes.get(other)) != unit.owner:
                row.set(link, 0)
        mates.append(row)
    for number, mates in listed.items():
        section = job.player(number)
        section.put_rows("u", mates, "nunits")
        longest = max((row.number("orders_length", 0) for row in mates), default=0)
        section.reset({"orders_max_length": max(section.number("orders_max_length", 0), longest)})


def _displaced(job: Job, unit: Unit, old: Unit) -> bool:
    return job.target.switched or old.kind != unit.kind or int(job.destinations[old.tile]) != unit.tile


def _carry_orders(job: Job, row: RowEditor) -> None:
    # A route is a list of steps and tile numbers, which need not lead to the same place now.
    row.reset(blanks.NO_ORDERS)
    if row.flag("go", False) and job.carry(row, "goto_") == NOWHERE:
        row.reset(blanks.NO_GOAL)
    if job.carry(row, "action_decision_tile_") == NOWHERE:
        row.reset(blanks.NO_DECISION)


def _carried(job: Job, units: dict[int, Unit], unit: Unit, row: RowEditor | None) -> bool:
    carrier = units.get(row.number("transported_by", NOT_CARRIED)) if row else None
    old, old_carrier = job.before.units.get(unit.id), job.before.units.get(carrier.id) if carrier else None
    if not (carrier and old and old_carrier) or carrier.tile != unit.tile:
        return False
    players = job.world.players
    return (carrier.kind, unit.kind) == (old_carrier.kind, old.kind) and (
        players[unit.owner].allied_with(players[carrier.owner])
    )


def _fit_units(
    job: Job, rows: dict[int, RowEditor], types: dict[str, UnitType], reworked: Bools
) -> dict[int, Unit]:
    """Without those that the server would refuse or destroy."""
    world, units = job.world, dict(job.world.units)
    suspects = []
    for unit in world.units.values():
        old, row = job.before.units.get(unit.id), rows.get(unit.id)
        fresh = old is None or old.kind != unit.kind or job.target.switched
        if fresh and job.target.lacks(unit.kind, list(types)):
            job.note("The file's ruleset has no such units, so they are left out: {}.", unit.kind)
            del units[unit.id]
        elif (
            old is None
            or _displaced(job, unit, old)
            or reworked[unit.tile]
            or (row and row.number("transported_by", NOT_CARRIED) != NOT_CARRIED)
            or (unit.tile in world.cities and reworked[world.grid.neighbours(unit.tile)].any())
        ):
            suspects.append(unit)
    adrift = [unit for unit in suspects if not _can_stand(job, types.get(unit.kind.casefold()), unit.tile)]
    while lost := [u for u in adrift if u.id in units and not _carried(job, units, u, rows.get(u.id))]:
        for unit in lost:
            x, y = world.grid.position(unit.tile)
            job.note(
                "These units cannot exist where they stand, and are left out: {}.", f"{unit.kind} ({x}, {y})"
            )
            del units[unit.id]
    return units


def _can_stand(job: Job, kind: UnitType | None, tile: int) -> bool:
    """In doubt, it can."""
    world = job.world
    native = [each for each in job.target.ruleset.terrains if kind and kind.unit_class in each.native_to]
    names, terrain = [each.name for each in native], world.terrain_at(tile)
    if (
        kind is None
        or terrain.name in names
        or not any(each.native_to for each in job.target.ruleset.terrains)
    ):
        return True
    if not native:
        # Such a class keeps to cities, roads and rivers.
        return tile in world.cities or any(extra.kind in ("road", "river") for extra in world.extras_at(tile))
    own_element = any(each.water == terrain.water for each in native)
    if tile in world.cities:
        around = [other for other in world.grid.neighbours(tile).tolist() if other != NOWHERE]
        return own_element or any(world.terrain_at(other).name in names for other in around)
    listed = any(each.name == terrain.name for each in job.target.ruleset.terrains)
    return not listed or (own_element and any(extra.kind == "road" for extra in world.extras_at(tile)))
