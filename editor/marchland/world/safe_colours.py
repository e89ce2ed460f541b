"""Player colours that stay apart under the common kinds of colour blindness."""

import numpy as np

from marchland.rules.ruleset import Colour
from marchland.world.world import World

# The palette of Masataka Okabe and Kei Ito, with a light grey for its black.
SAFE_COLOURS: tuple[Colour, ...] = (
    (230, 159, 0),
    (0, 114, 178),
    (240, 228, 66),
    (204, 121, 167),
    (86, 180, 233),
    (213, 94, 0),
    (0, 158, 115),
    (205, 205, 205),
)
_MOST_CITIES = 40


def safe_colours(world: World) -> dict[int, Colour]:
    """By player. No larger palette stays apart, so those who must share a colour live far from each other."""
    homes: dict[int, list[int]] = {number: [] for number in world.players}
    for city in world.cities.values():
        homes[city.owner].append(city.tile)
    worn: dict[Colour, list[int]] = {colour: [] for colour in SAFE_COLOURS}
    chosen: dict[int, Colour] = {}
    for number in sorted(homes, key=lambda each: (-len(homes[each]), each)):
        tiles = sorted(homes[number])[:: len(homes[number]) // _MOST_CITIES + 1]
        gaps = {
            colour: world.grid.distance_sq(np.array(tiles)[:, None], others).min()
            if tiles and others
            else np.inf
            for colour, others in worn.items()
        }
        uses = list(chosen.values())
        chosen[number] = min(
            (-gap, uses.count(colour), index, colour) for index, (colour, gap) in enumerate(gaps.items())
        )[3]
        worn[chosen[number]] += tiles
    return chosen
