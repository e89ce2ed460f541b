from random import Random

import numpy as np
import pytest

from marchland.edits.edit import apply_edits
from marchland.gui.veiling import blank_view, next_view
from marchland.vision.sight import Sight
from tests.support.naming import do, setting, with_random_labels
from tests.support.random_edits import assert_same_world, peopled, random_edits
from tests.support.worlds import plain_world


def explored_a_little(random):
    world = plain_world(players=3)
    for player in range(3):
        world = do(world, "hide", player=player)
    return with_random_labels(peopled(do(world, "add_city", at=[9, 9], player=0), random), random)


def afresh(world):
    return next_view(Sight(world), 0, blank_view(world))


@pytest.mark.parametrize("seed", range(6))
def test_a_view_does_not_depend_on_the_one_before(seed):
    random = Random(seed)
    world = explored_a_little(random)
    view = afresh(world)
    for edit in random_edits(world, random, 25):
        world = apply_edits(world, [edit])
        if world.grid != view.world.grid or 0 not in world.players:
            break
        view, fresh = next_view(Sight(world), 0, view), afresh(world)
        assert_same_world(view.world, fresh.world)
        assert_same_world(view.claims, fresh.claims)
        assert all(
            np.array_equal(one.tiles, other.tiles) for one, other in zip(view.fog, fresh.fog, strict=True)
        )


def test_a_slider_step_leaves_the_fog_and_the_lettered_parts_the_very_same():
    world = explored_a_little(Random(1))
    before = afresh(world)
    after = next_view(Sight(setting(world, size_effect=3)), 0, before)
    assert after.fog is before.fog
    for part in ("cities", "units", "names", "labels", "starts", "extras"):
        assert getattr(after.world, part) is getattr(before.world, part)
