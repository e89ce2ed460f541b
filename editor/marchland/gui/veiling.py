"""What a frame shows of a world to one nation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from marchland.arrays import Bools, frozen
from marchland.atlas.frame import Wash
from marchland.atlas.washes import blend_ahead, fog_washes
from marchland.grid.grid import NOWHERE
from marchland.memo import remember
from marchland.vision.known import visible_cities, visible_units
from marchland.vision.names import visible_labels
from marchland.vision.sight import Sight
from marchland.world.world import Claims, World

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class View:
    world: World
    claims: Claims
    known: Bools
    seen: Bools
    fog: tuple[Wash, ...]


@remember(1)
def blank_view(world: World) -> View:
    """Nothing may show before it is known what the player knows."""
    bare = replace(world, names={}, labels={}, cities={}, units={}, starts={})
    nowhere = np.zeros(world.grid.size, np.bool_)
    return View(bare, Claims.empty(world.grid.size), nowhere, nowhere, fog_washes(nowhere, nowhere))


def _unless_alike(new: dict[int, Value], old: Mapping[int, Value]) -> Mapping[int, Value]:
    return old if old == new else new


def next_view(sight: Sight, player: int, last: View) -> View:
    """It shares all that is alike with the last view of this grid, so that the atlas need not redraw that."""
    world, known, seen, then = sight.world, sight.known(player), sight.seen(player), last.world
    owner = frozen(sight.owners(player))
    hidden_bases = world.has_kind("base") & ~known
    extras = world.extras * ~hidden_bases if hidden_bases.any() else world.extras
    veiled = replace(
        world,
        names=_unless_alike({name.id: name for name in visible_labels(sight, player)}, then.names),
        labels=_unless_alike({tile: text for tile, text in world.labels.items() if known[tile]}, then.labels),
        cities=_unless_alike(visible_cities(sight, player, owner), then.cities),
        units=_unless_alike(visible_units(sight, player), then.units),
        starts=then.starts,
        extras=then.extras if np.array_equal(extras, then.extras) else extras,
    )
    source = np.where(owner == sight.claims.owner, sight.claims.source, NOWHERE)
    same_fog = np.array_equal(known, last.known) and np.array_equal(seen, last.seen)
    fog = last.fog if same_fog else blend_ahead(world.grid, fog_washes(known, seen))
    return View(veiled, Claims(owner, frozen(source)), known, seen, fog)
