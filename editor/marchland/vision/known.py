"""The world and its borders as one player knows them. All advice to a player starts here."""

from dataclasses import dataclass, replace

import numpy as np

from marchland.arrays import Bools, Bytes, Ints, empty_planes, frozen
from marchland.borders.histories import compute_borders
from marchland.grid.areas import Area
from marchland.grid.grid import NOWHERE
from marchland.memo import remember
from marchland.pacing import give_way
from marchland.rules.ruleset import UNKNOWN_TERRAIN
from marchland.vision.names import visible_labels
from marchland.vision.sight import Sight, sight_of
from marchland.world.names import CITY, Name
from marchland.world.pieces import NOBODY, City, Player, Unit
from marchland.world.world import Claims, Stored, World

UNEXPLORED = replace(UNKNOWN_TERRAIN, water=True)
"""As land it would join every island to the next, and close every stretch of coast into a lake."""


@dataclass(frozen=True, eq=False)
class Known:
    """A world like any other: edits apply to it, and the engine plays on from these claims."""

    world: World
    claims: Claims
    partial: bool = False
    """Whether anything that bears on borders may be missing from it."""


def visible_cities(sight: Sight, player: int, believed: Ints) -> dict[int, City]:
    """Those on explored tiles. Out of sight, they are as the player last saw them, if it ever did."""
    world, known, true = sight.world, sight.known(player), sight.claims.owner
    seen, found = sight.seen(player), {}
    for tile, city in world.cities.items():
        if city.owner == player or seen[tile]:
            found[tile] = city
        elif known[tile]:
            size = dict(city.state.last_seen).get(player, city.size) if city.state else city.size
            # Only a save's record tells a city that changed hands from one founded since.
            owner = (
                city.owner if believed[tile] == true[tile] else int(believed[tile]) if city.state else NOBODY
            )
            if size and owner in world.players and owner != player:
                same = (size, owner) == (city.size, city.owner)
                found[tile] = city if same else replace(city, size=size, owner=owner, refit=True)
    return found


def visible_units(sight: Sight, player: int) -> dict[int, Unit]:
    """A city hides its garrison from all but its owner's allies."""
    world, seen, viewer = sight.world, sight.seen(player), sight.world.players[player]
    friends = {number for number, other in world.players.items() if viewer.allied_with(other)}
    return {
        number: unit
        for number, unit in world.units.items()
        if seen[unit.tile] and (unit.owner in friends or unit.tile not in world.cities)
    }


@remember(3)
def as_known(world: World, claims: Claims, player: int) -> Known:
    """NOBODY is the author, who knows all."""
    if player == NOBODY:
        return Known(world, claims)
    team, sight = world.player(player).team, sight_of(world, claims)
    units, names = visible_units(sight, player), _known_names(sight, player)
    if world.known is None and names == world.names and not world.setting("foggedborders"):
        return Known(world if len(units) == len(world.units) else replace(world, units=units), claims)
    known, owner = sight.known(player), sight.owners(player)
    # A map without stored knowledge is known to everyone, down to what its cities hold.
    open_to = {n for n, other in world.players.items() if other.team == team or world.known is None}
    public = _public_techs(world)
    terrains = world.terrains if UNEXPLORED in world.terrains else (*world.terrains, UNEXPLORED)
    terrain = frozen(np.where(known, world.terrain, terrains.index(UNEXPLORED)).astype(np.uint8))
    give_way()
    cities = visible_cities(sight, player, owner)
    give_way()
    veiled = replace(
        world,
        terrains=terrains,
        terrain=terrain,
        extras=world.extras * known,
        extra_owner=np.where(known, world.extra_owner, NOBODY).astype(np.int16),
        stored=Stored(world.stored.claims, terrain, terrains, world.stored.rules),
        history="continue",
        source_edits=(),
        memories={},
        players={
            n: each if n in open_to else _stranger(each, player, public) for n, each in world.players.items()
        },
        cities={
            t: city if city.owner in open_to else _from_outside(world, city) for t, city in cities.items()
        },
        units={n: unit if unit.owner in open_to else replace(unit, home_city=0) for n, unit in units.items()},
        starts={},
        labels={tile: text for tile, text in world.labels.items() if known[tile]},
        names={n: name for n, name in names.items() if name.kind != CITY or name.area.first in cities},
        ledger=[line for line in world.ledger if line.player == player],
        origin=None,
    )
    return _with_holders(veiled, owner, claims, known, open_to)


def _known_names(sight: Sight, player: int) -> dict[int, Name]:
    if not sight.world.names:
        return {}
    explored = Area.of(np.flatnonzero(sight.known(player)))
    seen = ((name, name.area & explored) for name in visible_labels(sight, player))
    return {name.id: replace(name, area=area) for name, area in seen if area}


def _public_techs(world: World) -> frozenset[str]:
    """The game tells everyone whether anyone has a tech, which matters where it outdates a wonder."""
    ruleset = world.ruleset
    rules = [each for building in ruleset.buildings for each in building.obsolete_by]
    rules += [each for effect in ruleset.effects for each in effect.requirements]
    asked = {each.name for each in rules if (each.kind, each.range) == ("tech", "world")}
    return frozenset(asked & set[str]().union(*(each.techs for each in world.players.values())))


def _stranger(other: Player, viewer: int, techs: frozenset[str]) -> Player:
    return Player(
        *(other.number, other.name, other.nation, other.colour, other.team, other.government, techs),
        relations={number: state for number, state in other.relations.items() if number == viewer},
        alive=other.alive,
        barbarian=other.barbarian,
        gives_vision=other.gives_vision & {viewer},
    )


def _from_outside(world: World, city: City) -> City:
    """Only wonders and walls show. The work radius is what the rules give for those and the size."""
    shown = frozenset(
        name
        for name in city.buildings
        if name in ("Palace", "City Walls") or world.ruleset.building(name).genus.endswith("Wonder")
    )
    return City(city.id, city.tile, city.owner, city.name, city.size, 0, shown)


def _with_holders(world: World, owner: Ints, true: Claims, known: Bools, open_to: set[int]) -> Known:
    """A player sees whose a foreign tile is, but not which city holds it: the rules say which would.

    Where they cannot explain the border, something unseen holds the tile. It is then its own source, which
    no rival beats.
    """
    foreign = np.flatnonzero((owner != NOBODY) & ~np.isin(owner, list(open_to)))
    # With each knowing only what it owns, the engine shares a nation's land among that nation's cities.
    own_land = empty_planes(max(int(owner.max()), *world.players) + 1, world.grid.size)
    own_land[owner[foreign] >> 3, foreign] = 1 << (owner[foreign] & 7)
    settings = {**world.settings, "borders": "ENABLED"}
    shared = compute_borders(replace(world, history="rebuild", known=own_land, settings=settings), give_way)
    source = np.where((owner == true.owner) & (owner != NOBODY), true.source, NOWHERE).astype(np.int32)
    source[foreign] = np.where(shared.owner[foreign] == owner[foreign], shared.source[foreign], foreign)

    def holding(explored: Bytes) -> Known:
        claims = Claims(owner, frozen(source.copy()))
        return Known(
            replace(world, known=explored, stored=replace(world.stored, claims=claims)), claims, True
        )

    ours, everyone = (
        np.packbits(np.isin(np.arange(8 * len(own_land)), list(numbers)), bitorder="little")[:, None]
        for numbers in (open_to, world.players)
    )
    moved = compute_borders(holding(everyone * known).world, give_way).owner != owner
    source[foreign] = np.where(moved[foreign], foreign, source[foreign])
    # A stranger who has not taken what it could has not explored it.
    return holding(np.where(moved, ours, everyone) * known)
