"""What cannot travel in a Freeciv file, as far as the world alone tells."""

from collections import Counter

import numpy as np

from marchland.arrays import Bytes, read_flag
from marchland.formats.export.job import FORMAT_3_0, Job, holdings
from marchland.grid.server_sizes import size_faults
from marchland.rules.settings import Rules
from marchland.vision.lookouts import lookouts, sightings
from marchland.world.world import World

MOST_PLAYERS_3_0 = 160


def note_rules(job: Job) -> None:
    world, target = job.world, job.target
    if world.rules.overrides:
        job.note(
            "A save cannot change its ruleset, so the game will not use {}.",
            *(f"{key}={value}" for key, value in world.rules.overrides.items()),
        )
    if world.rules.displaced_effects is not None:
        job.note(
            "A save cannot change its ruleset, so the game will not use your City_Radius_Sq effects. "
            "Write a copy of the ruleset for that."
        )
    if target.in_place_of:
        job.note(
            f"{target.in_place_of} is a set of figures in Marchland and no ruleset of Freeciv, "
            f"so the file names {target.name}, whose rules the game will use."
        )
    elif world.ruleset.name != target.ruleset.name:
        job.note(f"The rules of {world.ruleset.name} were only tried: the game will use {target.name}.")
    if not target.certain:
        job.note(
            f"The ruleset {target.name} was not found, so the borders and any new cities and units follow "
            f"{target.ruleset.name}. The server needs the real one."
        )
    elif not target.ruleset.location and not target.in_place_of:
        job.note(
            f"Marchland used its built-in figures for {target.name}, which are those of Freeciv 3.0. "
            "The server needs the ruleset itself."
        )
    if target.switched and job.before.players:
        job.note(
            "Under another ruleset, production, worklists, orders, trade routes, research goals, veteran "
            "levels, treaties under negotiation and what players remember of the map start afresh."
        )


def note_map(job: Job) -> None:
    world = job.world
    if unknown := int(world.unknown.sum()):
        job.note(f"The server cannot load a map with unknown terrain, which covers {unknown:,} of its tiles.")
    if any(plan.pieces for plan in world.plans):
        job.note("What is only pencilled in stays in the project.")
    for fault in size_faults(world.grid):
        job.note(f"The server may refuse the file: {fault}.")


def note_map_only(job: Job) -> None:
    if job.world.players:
        job.note(
            "Only the map and its starts are written: no players, cities, units, borders or base owners."
        )


def _torn_allies(world: World) -> list[str]:
    living = {number: player for number, player in world.players.items() if player.alive}

    def those(state: str) -> dict[int, set[int]]:
        return {
            number: {other for other, each in player.relations.items() if each == state and other in living}
            for number, player in living.items()
        }

    allies, teams, enemies = those("Alliance"), those("Team"), those("War")
    return [
        player.name
        for number, player in living.items()
        if any(enemies[number] & (allies[ally] | teams[ally]) for ally in allies[number])
    ]


def note_game(job: Job) -> None:
    world = job.world
    players = world.players.values()
    holders = {owner for owner, _ in holdings(world)}
    if doomed := [each.name for each in players if each.alive and each.number not in holders]:
        job.note("These players have no city or unit, and die in the first turn: {}.", *doomed)
    if max(world.players, default=0) >= MOST_PLAYERS_3_0 and job.version <= FORMAT_3_0:
        job.note(f"Freeciv 3.0 loads only players numbered below {MOST_PLAYERS_3_0}; Freeciv21 takes more.")
    ruleset = job.target.ruleset
    playable = sum(nation.playable for nation in ruleset.nations)
    if job.target.certain and ruleset.location and 0 < playable < sum(not each.barbarian for each in players):
        job.note(f"{ruleset.name} has too few nations for so many players: the server cannot load this.")
    nations = Counter(each.nation for each in players)
    if shared := [nation for nation, count in nations.items() if count > 1]:
        job.note("The game expects one player to a nation, but several play {}.", *shared)
    if world.players != job.before.players and (torn := _torn_allies(world)):
        job.note("The server reduces to peace an alliance with an enemy's ally, which concerns {}.", *torn)
    if world.history == "stored" and (world.source_edits or job.reshaped):
        job.note("The stored claims are written as they are, so the server adds to them when it loads.")
    elif world.rules != Rules(job.target.ruleset) and world.cities:
        job.note("The borders are written as shown, but the server goes on from them under its own rules.")


def note_sight(job: Job, known: Bytes | None) -> None:
    """On loading, cities and units look around, and their players' borders spread into what they see."""
    world, before = job.world, job.before
    unchanged = not job.reshaped and world.units == before.units and not job.target.switched
    if known is None or world.setting("borders") in ("DISABLED", "EXPAND"):
        return
    if unchanged and before.known is not None and np.array_equal(known, before.known):
        return
    players, tiles = sightings(world, lookouts(world), None)
    blind = [
        each
        for each in np.unique(players).tolist()
        if not read_flag(known, each, tiles[players == each]).all()
    ]
    if blind:
        job.note(
            "Cities or units of {} are in sight of unexplored tiles. The server reveals those, "
            "and may claim some that are shown as free.",
            *(world.players[number].name for number in blind),
        )
