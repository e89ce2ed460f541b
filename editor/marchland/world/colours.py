"""Colours for players who have none stored, by the server's `plrcolormode`."""

from collections.abc import Mapping
from random import Random

from marchland.rules.presets import preset
from marchland.rules.ruleset import Colour, Ruleset
from marchland.world.pieces import Player


def palette(ruleset: Ruleset) -> tuple[Colour, ...]:
    return ruleset.player_colours or preset("classic").player_colours


def colours_by_mode(
    players: Mapping[int, Player], ruleset: Ruleset, mode: str, seed: int = 0
) -> dict[int, Colour]:
    """By player number. PLR_SET leaves every colour as it is."""
    listed = palette(ruleset)
    if mode == "PLR_RANDOM":
        listed = tuple(Random(seed).sample(listed, len(listed)))

    def colour(player: Player) -> Colour:
        if mode == "PLR_SET":
            return player.colour
        own = ruleset.nation(player.nation).colour if mode == "NATION_ORDER" else None
        return own or listed[(player.team if mode == "TEAM_ORDER" else player.number) % len(listed)]

    return {number: colour(player) for number, player in players.items()}


def spare_colour(players: Mapping[int, Player], ruleset: Ruleset) -> Colour:
    """The first of the ruleset's colours that the fewest players wear."""
    worn = [player.colour for player in players.values()]
    return min(palette(ruleset), key=worn.count)
