"""Adding players."""

from dataclasses import dataclass
from itertools import count

from marchland.arrays import empty_planes, write_flag
from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.errors import MarchlandError
from marchland.limits import MAX_PLAYERS, checked_name
from marchland.rules.presets import preset
from marchland.rules.ruleset import Colour, Nation
from marchland.world.colours import spare_colour
from marchland.world.pieces import Player
from marchland.world.world import World


def next_player_number(world: World) -> int:
    return next(number for number in count() if number not in world.players)


def spare_nation(world: World) -> Nation:
    """A nation that nobody plays: first those that the map's starts call for, then the best known."""
    ruleset = world.ruleset if world.ruleset.nations else preset("classic")
    offered = {nation.name: nation for nation in ruleset.nations if nation.playable}
    wanted = [name for start in world.starts.values() if not start.exclude for name in start.nations]
    taken = {player.nation for player in world.players.values()}
    names = (*wanted, *(nation.name for nation in preset("classic").nations), *offered)
    free = (offered[name] for name in names if name in offered and name not in taken)
    return next(free, Nation(f"Nation {next_player_number(world)}"))


def checked_colour(colour: Colour) -> Colour:
    if not all(0 <= part <= 255 for part in colour):
        raise MarchlandError(f"a colour is red, green and blue from 0 to 255, not {list(colour)}")
    return colour


@dataclass(frozen=True)
class AddPlayer(Edit, op="add_player"):
    """Takes the lowest free number."""

    name: str = ""
    nation: str = ""
    colour: Colour | None = None
    explored: bool = True
    """Whether the player knows the whole map. If not, its cities claim only what they see."""

    def apply(self, draft: Draft) -> None:
        world = draft.world
        number = next_player_number(world)
        if number >= MAX_PLAYERS:
            raise MarchlandError(f"the map already has {MAX_PLAYERS} players, which is the limit")
        nation = (
            world.ruleset.nation(checked_name(self.nation, "the nation"))
            if self.nation
            else spare_nation(world)
        )
        teams = {player.team for player in world.players.values()}
        governments = world.ruleset.governments
        draft.players[number] = Player(
            number=number,
            name=checked_name(self.name, "the player's name")
            or next(iter(nation.leaders), f"{nation.name} leader"),
            nation=nation.name,
            colour=checked_colour(self.colour) if self.colour else spare_colour(world.players, world.ruleset),
            team=next(team for team in (number, *range(MAX_PLAYERS)) if team not in teams),
            government="Despotism" if "Despotism" in governments or not governments else governments[:2][-1],
        )
        if world.known is None and not self.explored:
            draft.set(known=~empty_planes(max(world.players) + 1, world.grid.size))
        if draft.world.known is not None:
            write_flag(draft.planes("known", number), number, slice(None), self.explored)
