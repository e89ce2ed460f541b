"""The three ways from a world to its borders."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from marchland.arrays import Bytes, Ints, write_flag
from marchland.borders.board import Board
from marchland.borders.claimable import Claimable
from marchland.borders.distances import Ruler
from marchland.borders.knowledge import Knowledge
from marchland.borders.sources import Sources, source_at, sources_of
from marchland.grid.bias import Bias
from marchland.memo import remember
from marchland.rules.ruleset import Extra
from marchland.world.benefits import border_bias
from marchland.world.pieces import City, SourceEdit
from marchland.world.world import Claims, World


def compute_borders(world: World) -> Claims:
    """The owner and source of every tile, under the world's rules and history."""
    if world.history == "stored":
        return world.stored.claims
    if world.setting("borders") == "DISABLED":
        return Claims.empty(world.grid.size)
    return _rebuild(world) if world.history == "rebuild" else _play_on(world)


def _rebuild(world: World) -> Claims:
    sources = sources_of(world)
    if world.source_edits:
        placed = _placing_order(world.source_edits)
        sources = sources[np.argsort([placed.get(tile, -1) for tile in sources.tile.tolist()], kind="stable")]
    board = Board(
        world, Claims.empty(world.grid.size), sources, Knowledge.after_edits(world), border_bias(world)
    )
    board.take_own_tiles(sources)
    # Once every source has claimed, the turn-end pass has nothing left to change.
    board.claim(sources)
    return board.claims()


def _placing_order(edits: Sequence[SourceEdit]) -> dict[int, int]:
    """By tile, for the sources that edits brought. A city keeps its place when it moves or changes hands."""
    city_places: dict[int, int] = {}
    base_places: dict[int, int] = {}
    for place, edit in enumerate(edits):
        before, after = edit.before, edit.after
        if before.city:
            city_places.setdefault(before.city.id, -1)
        if after.city:
            city_places.setdefault(after.city.id, place)
        if after.bases - before.bases or after.base_owner != before.base_owner:
            base_places[edit.tile] = place
    sites = {edit.tile: edit.after for edit in edits}
    return {
        tile: city_places[site.city.id] if site.city else base_places.get(tile, -1)
        for tile, site in sites.items()
    }


def _play_on(world: World) -> Claims:
    earlier = before_edits(world)
    sources = sources_of(earlier)
    knowledge, bias = Knowledge(world), border_bias(world)
    board = Board(world, world.stored.claims, sources, knowledge, bias)
    board.free(released(earlier, sources, bias))
    board.claim(sources.in_tile_order())
    if world.source_edits:
        for edit in world.source_edits:
            knowledge.learn(edit)
            _replay(world, board, edit)
        sources = sources_of(world)
        # An edit may have moved a wonder whose effects reach other cities.
        board.place(sources)
        board.claim(sources.in_tile_order())
    return board.claims()


def _replay(world: World, board: Board, edit: SourceEdit) -> None:
    old, new = source_at(world, edit.tile, edit.before), source_at(world, edit.tile, edit.after)
    old_city, new_city = edit.before.city, edit.after.city
    stays = (
        old is not None
        and new is not None
        and old.owner[0] == new.owner[0]
        and not (old_city and not new_city)
    )
    if old is not None:
        board.give_up(old, new if stays else None)
        board.remove(edit.tile)
    if new is None:
        return
    board.place(new)
    if stays and old_city and new_city:
        if new_city.size > old_city.size:
            board.claim_alone(new)
    else:
        board.take_own_tiles(new)
        board.claim_alone(new)


def before_edits(world: World) -> World:
    """The world with its cities and bases as they stood when the claims were stored."""
    if not world.source_edits:
        return world
    cities, extras, owners = _sites_before(
        world.source_edits, world.cities, world.extra_types, world.extras, world.extra_owner
    )
    return replace(world, cities=cities, extras=extras, extra_owner=owners, source_edits=())


@remember()
def _sites_before(
    edits: Sequence[SourceEdit],
    cities: Mapping[int, City],
    kinds: tuple[Extra, ...],
    extras: Bytes,
    owners: Ints,
) -> tuple[Mapping[int, City], Bytes, Ints]:
    earlier, extras, owners = dict(cities), extras.copy(), owners.copy()
    bases = [(flag, extra.name) for flag, extra in enumerate(kinds) if extra.kind == "base"]
    for tile, site in {edit.tile: edit.before for edit in reversed(edits)}.items():
        earlier.pop(tile, None)
        if site.city:
            earlier[tile] = site.city
        owners[tile] = site.base_owner
        for flag, name in bases:
            write_flag(extras, flag, tile, name in site.bases)
    return MappingProxyType(earlier), extras, owners


def released(world: World, sources: Sources, bias: Bias | None = None) -> Ints:
    """The stored claims that the game's own rules and terrain allowed and the present ones do not."""
    stored = world.stored
    unchanged = stored.rules is world.rules and stored.terrain is world.terrain
    if unchanged and bias is None:
        return np.empty(0, np.intp)
    then = (
        world
        if unchanged
        else replace(world, rules=stored.rules, terrain=stored.terrain, terrains=stored.terrains)
    )
    old_sources = sources if unchanged else sources_of(then)
    old_radius_sq, radius_sq = np.full((2, world.grid.size), -1, np.int32)
    old_radius_sq[old_sources.tile], radius_sq[sources.tile] = old_sources.radius_sq, sources.radius_sq
    held = stored.claims.source >= 0
    tiles = np.flatnonzero(held & bias.pushes if unchanged and bias else held)
    holders = stored.claims.source[tiles].astype(np.intp)
    reach_sq = world.grid.reach_sq(holders, tiles)
    counted_sq = reach_sq.copy()
    if bias:
        named = np.flatnonzero(bias.touched[tiles] & (radius_sq[holders] >= 0))
        order = np.argsort(sources.tile)
        theirs = sources[order[sources.tile.searchsorted(holders[named], sorter=order)]]
        counted_sq[named] = Ruler(world.grid, bias).reach_sq(theirs, tiles[named])
    freed = (radius_sq[holders] < counted_sq) & (reach_sq <= old_radius_sq[holders])
    if _claimable_inputs(then) != _claimable_inputs(world):
        distance_sq = world.grid.distance_sq(tiles, holders)
        pairs = tiles, holders, stored.claims.owner[tiles].astype(np.intp), distance_sq
        standing = np.maximum(old_radius_sq[holders], radius_sq[holders]) >= 0
        freed |= standing & Claimable(then)(*pairs) & ~Claimable(world)(*pairs)
    return tiles[freed]


def _claimable_inputs(world: World) -> tuple[object, ...]:
    return id(world.terrain), id(world.terrains), id(world.ruleset), world.rules.ocean_techs
