"""Why a tile has its owner, or has none."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from marchland.borders.board import strength
from marchland.borders.claimable import Claimable
from marchland.borders.knowledge import Knowledge
from marchland.borders.sources import Sources, claiming_base, sources_of
from marchland.grid.discs import disc
from marchland.grid.grid import Position
from marchland.rules.settings import CLAIM_OCEAN, CLAIM_OCEAN_LIMITED
from marchland.world.pieces import NOBODY
from marchland.world.topography import topography
from marchland.world.world import Claims, World

Obstacle = Literal["too far", "unexplored", "other land", "open water", "unclaimable"]
NEAR_MISSES = 2

_WATER_GROUNDS = {
    "beside": "water next to a source",
    "lake": "a small lake within its continent",
    "bay": "a narrow bay",
    CLAIM_OCEAN: "water under Claim_Ocean",
    CLAIM_OCEAN_LIMITED: "water under Claim_Ocean_Limited",
}


@dataclass(frozen=True)
class Claimant:
    """A city or base, as it stands towards one tile."""

    name: str
    at: Position
    player: int
    size: int | None
    """None for a base."""
    distance_sq: int
    radius_sq: int
    strength: int | None
    """None on its own tile, where nothing can beat it."""
    permanent: bool
    """Whether the tile lies in its permanent ring."""
    obstacle: Obstacle | None
    """What keeps it from claiming the tile at any strength."""


@dataclass(frozen=True)
class Explanation:
    at: Position
    owner: int
    """A player's number, or -1."""
    rule: str
    """A fixed word for the deciding rule."""
    sentence: str
    holder: Claimant | None
    rivals: tuple[Claimant, ...]
    """Every other source in reach, strongest first, then the nearest that fall short."""


def explain(world: World, claims: Claims, tile: int) -> Explanation:
    claimants = _claimants(world, sources_of(world), tile, int(claims.source[tile]))
    holder = next((each for each in claimants if world.grid.tile(each.at) == claims.source[tile]), None)
    rivals = tuple(each for each in claimants if each is not holder)
    owner = int(claims.owner[tile])
    if owner == NOBODY:
        rule, sentence = _why_unclaimed(world, claims, rivals)
    else:
        rule, sentence = _why_held(world, tile, holder, rivals)
    return Explanation(world.grid.position(tile), owner, rule, sentence, holder, rivals)


def source_name(world: World, tile: int) -> str:
    site = world.site(tile)
    if site.city:
        return site.city.name
    x, y = world.grid.position(tile)
    return f"{claiming_base(world.rules, site) or min(site.bases, default='A lost source')} at {x}, {y}"


def _claimants(world: World, sources: Sources, tile: int, holder: int) -> list[Claimant]:
    grid = world.grid
    distance_sq = grid.distance_sq(tile, sources.tile)
    shortfall = np.sqrt(distance_sq) - np.sqrt(sources.radius_sq)
    # Reach goes by the disc, which on a small wrapping map may hold a tile that the distance puts beyond it.
    reaches = np.zeros(len(sources), np.bool_)
    for index in np.flatnonzero(shortfall < 2):
        reaches[index] = tile in disc(grid, int(sources.tile[index]), int(sources.radius_sq[index]))
    listed = reaches | (sources.tile == holder)
    misses = np.flatnonzero(~listed)
    listed[misses[np.argsort(shortfall[misses], kind="stable")[:NEAR_MISSES]]] = True
    sources, distance_sq, reaches = sources[listed], distance_sq[listed], reaches[listed]

    tiles = np.full(len(sources), tile)
    known = Knowledge.after_edits(world).knows(sources.owner, tiles) | (world.setting("borders") == "EXPAND")
    claimable = Claimable(world)(tiles, sources.tile, sources.owner, distance_sq)
    permanent = grid.distance_sq(sources.tile, tile) <= sources.permanent_sq
    power = strength(sources.full_strength, distance_sq)
    barrier: Obstacle = "open water" if world.terrain_at(tile).water else "other land"
    if world.ruleset.claims_by_effect:
        barrier = "unclaimable"

    def claimant(i: int) -> Claimant:
        at = int(sources.tile[i])
        return Claimant(
            name=source_name(world, at),
            at=grid.position(at),
            player=int(sources.owner[i]),
            size=world.cities[at].size if at in world.cities else None,
            distance_sq=int(distance_sq[i]),
            radius_sq=int(sources.radius_sq[i]),
            strength=int(power[i]) if distance_sq[i] else None,
            permanent=bool(permanent[i]),
            obstacle="too far"
            if not reaches[i]
            else barrier
            if not claimable[i]
            else None
            if known[i]
            else "unexplored",
        )

    order = np.lexsort((distance_sq, -power * reaches, ~(known & claimable & reaches), ~reaches))
    return [claimant(i) for i in order]


def _hindrance(world: World, claimant: Claimant) -> str:
    name, distance_sq, radius_sq = claimant.name, claimant.distance_sq, claimant.radius_sq
    match claimant.obstacle:
        case "too far":
            return f"{name} reaches a squared distance of {radius_sq}, and this tile is at {distance_sq}"
        case "unexplored":
            return (
                f"{name} is in reach, but the {world.nation_of(claimant.player)} player has not explored it"
            )
        case "other land":
            return f"{name} is in reach, but stands on another landmass"
        case "open water":
            return f"{name} is in reach, but cannot claim open water"
    return f"{name} is in reach, but no Tile_Claimable effect allows the claim"


def _why_unclaimed(world: World, claims: Claims, rivals: tuple[Claimant, ...]) -> tuple[str, str]:
    if world.setting("borders") == "DISABLED":
        return "disabled", "Borders are DISABLED, so nobody owns any tile."
    if not rivals:
        return "no_source", "There is no city or claiming base on the map."
    nearest = rivals[0]
    if nearest.obstacle:
        return nearest.obstacle.replace(" ", "_"), f"{_hindrance(world, nearest)}."
    if claims is world.stored.claims:
        return "not_yet", f"The file stores no claim here; {nearest.name} can take it when the turn ends."
    return "occupied", f"{nearest.name} cannot take the tile of another source."


def _why_held(
    world: World, tile: int, holder: Claimant | None, rivals: tuple[Claimant, ...]
) -> tuple[str, str]:
    able = [rival for rival in rivals if not rival.obstacle]
    if holder is None:
        return "source_gone", "The stored claim stays, though the city or base that made it is gone."
    if holder.strength is None:
        return "own_tile", f"{holder.name} stands here, and a source always holds its own tile."
    if holder.obstacle:
        return "kept", f"{_hindrance(world, holder)}; it keeps the tile from an earlier claim."
    if not able:
        return _why_unopposed(world, tile, holder, rivals)
    best = able[0]
    if best.strength is None:
        return "not_yet", f"The stored claim stands until {best.name} takes its own tile."
    if holder.permanent and best.strength >= holder.strength:
        contest = f"{best.strength} to {holder.strength}"
        ring = f"It lies in the permanent ring of {holder.name}"
        return "permanent", f"{ring}, which {best.name} cannot take even at {contest}."
    if best.strength < holder.strength:
        return "stronger", f"{holder.name} outweighs {best.name}, {holder.strength} to {best.strength}."
    if best.strength == holder.strength:
        return (
            "senior",
            f"{holder.name} and {best.name} tie at {best.strength}, and {holder.name} claimed it first.",
        )
    contest = f"{best.strength} to {holder.strength}"
    return (
        "not_yet",
        f"The file gives it to {holder.name}; {best.name} takes it when the turn ends, {contest}.",
    )


def _why_unopposed(
    world: World, tile: int, holder: Claimant, rivals: tuple[Claimant, ...]
) -> tuple[str, str]:
    ground = ""
    if topography(world).water[tile] and not world.ruleset.claims_by_effect:
        pair = (
            np.array([each]) for each in (tile, world.grid.tile(holder.at), holder.player, holder.distance_sq)
        )
        ground = next(
            f", as {_WATER_GROUNDS[key]}"
            for key, holds in Claimable(world).water_grounds(*pair).items()
            if holds[0]
        )
    hindered = next((rival for rival in rivals if rival.obstacle != "too far"), None)
    if hindered:
        return "unopposed", f"Only {holder.name} can claim it{ground}: {_hindrance(world, hindered)}."
    return "unopposed", f"{holder.name} alone reaches it{ground}."
