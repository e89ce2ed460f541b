import numpy as np
import pytest
import shapely

from marchland.atlas.layout import Layout
from marchland.grid.grid import Grid
from tests.support.worlds import TOPOLOGIES

shapes = pytest.mark.parametrize("shape", TOPOLOGIES.values(), ids=TOPOLOGIES)


@shapes
@pytest.mark.parametrize("size", [0.7, 4, 11, 37])
def test_a_point_belongs_to_the_tile_whose_outline_holds_it(shape, size):
    layout = Layout.at(Grid(9, 10, **shape), size)
    x, y = np.random.default_rng(1).random((2, 400)) * np.array(layout.period)[:, None]
    tiles = layout.tile_at(x, y)
    on_map = tiles >= 0
    centre_x, centre_y = layout.centres(tiles[on_map])
    outline = shapely.Polygon(layout.corners).buffer(1e-6)
    assert on_map.mean() > 0.85
    assert shapely.contains_xy(outline, x[on_map] - centre_x, y[on_map] - centre_y).all()


@shapes
def test_side_neighbours_lie_equally_far_apart_even_across_a_wrap(shape):
    grid = Grid(8, 12, wrap_x=True, wrap_y=True, **shape)
    layout = Layout.at(grid, 60)
    for tile in range(grid.size):
        x, y = layout.centres(tile)
        others = layout.centres_near(grid.neighbours(tile, sides=True), x, y)
        assert np.hypot(others[0] - x, others[1] - y) == pytest.approx(layout.tile_size, rel=0.02)


@shapes
@pytest.mark.parametrize("room", [(50, 40), (700, 300), (1600, 900)])
def test_the_fitting_layout_holds_the_whole_map(shape, room):
    bounds = Layout.fitting(Grid(44, 30, **shape), *room).bounds
    assert bounds.width <= room[0] + 1
    assert bounds.height <= room[1] + 2
    assert max(bounds.width / room[0], bounds.height / room[1]) > 0.7
