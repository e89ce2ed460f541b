"""Growing or shrinking all cities at once."""

from dataclasses import dataclass, replace

import numpy as np

from marchland.arrays import Ints
from marchland.edits.cities import put_city
from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.limits import MAX_CITY_SIZE
from marchland.rules.settings import Number
from marchland.world.pieces import NOBODY
from marchland.world.world import World

GROWTH = Number("by", -MAX_CITY_SIZE, MAX_CITY_SIZE, "Growth", "Citizens added to every city.")


def grown_sizes(sizes: Ints, by: int) -> Ints:
    return np.asarray(np.clip(sizes + by, 1, MAX_CITY_SIZE))


@dataclass(frozen=True)
class GrowCities(Edit, op="grow_cities"):
    """As resizing each city, in tile order. None falls below size 1."""

    by: int
    player: int | None = None

    def apply(self, draft: Draft) -> None:
        world, by = draft.world, GROWTH.checked(self.by)
        player = None if self.player is None else world.player(self.player).number
        # Where no claims are stored, no tile depends on how large a city was before.
        remembered = bool((world.stored.claims.owner != NOBODY).any())
        edited = {edit.tile for edit in world.source_edits}
        cities = [city for _, city in sorted(world.cities.items()) if player in (None, city.owner)]
        sizes = grown_sizes(np.array([city.size for city in cities], np.intp), by)
        for city, size in zip(cities, sizes.tolist(), strict=True):
            if size != city.size:
                grown = replace(city, size=size, refit=True)
                if remembered or city.tile in edited:
                    put_city(draft, city.tile, grown)
                else:
                    draft.cities[city.tile] = grown


@dataclass(frozen=True)
class TakeCities(Edit):
    """Shows the outcome of `GrowCities` that was worked out on another thread."""

    grown: World

    def apply(self, draft: Draft) -> None:
        draft.set(cities=self.grown.cities, source_edits=self.grown.source_edits)
