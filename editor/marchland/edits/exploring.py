"""What each player has explored."""

from dataclasses import dataclass

from marchland.arrays import Ints, empty_planes, write_flag
from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.edits.tiles import Tiles, tiles_at


def put_known(draft: Draft, player: int, tiles: Ints | slice, known: bool) -> None:
    world = draft.world
    if world.known is None:
        if known:
            return
        draft.set(known=~empty_planes(max(world.players) + 1, world.grid.size))
    write_flag(draft.planes("known", player), player, tiles, known)


def _chosen(draft: Draft, tiles: Tiles | None) -> Ints | slice:
    return slice(None) if tiles is None else tiles_at(draft.world.grid, tiles)


@dataclass(frozen=True)
class Reveal(Edit, op="reveal", has_consequences=True):
    player: int
    tiles: Tiles | None = None
    """Without them, the whole map."""

    def apply(self, draft: Draft) -> None:
        put_known(draft, draft.world.player(self.player).number, _chosen(draft, self.tiles), True)


@dataclass(frozen=True)
class Hide(Edit, op="hide"):
    player: int
    tiles: Tiles | None = None
    """Without them, the whole map."""

    def apply(self, draft: Draft) -> None:
        put_known(draft, draft.world.player(self.player).number, _chosen(draft, self.tiles), False)
