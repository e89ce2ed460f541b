"""The sizes of map that Freeciv's server takes. `Grid` itself keeps the limit on tiles."""

from marchland.grid.grid import Grid

MIN_SIDE = 16
MAX_SIDE = 128_000


def size_faults(grid: Grid) -> list[str]:
    """A sentence for each of the server's rules that the size breaks."""
    faults = [
        f"the map's {side} must be from {MIN_SIDE} to {MAX_SIDE:,} tiles, not {length:,}"
        for side, length in (("width", grid.width), ("height", grid.height))
        if not MIN_SIDE <= length <= MAX_SIDE
    ]
    if grid.staggered and grid.height % 2:
        faults.append(f"the height of an iso or hex map must be even, not {grid.height:,}")
    return faults
