from dataclasses import replace

import numpy as np
import pytest

from marchland.borders.histories import compute_borders
from marchland.errors import MarchlandError
from marchland.formats.files import open_world, save_world
from marchland.formats.save_players import player_sections
from marchland.formats.save_reader import read_save
from marchland.formats.sections import SectionFile
from marchland.vision.known import as_known
from marchland.vision.sight import Sight
from tests.support.naming import box, do, setting
from tests.support.places import CASES, needs_cases
from tests.support.random_worlds import every_shape
from tests.support.secrets import half_explored, with_other_secrets
from tests.support.worlds import drawn_world, plain_world


def known_to(world, player=0):
    return as_known(world, compute_borders(world), player)


@pytest.fixture
def world():
    """Player 0 knows the western half. Of player 1's cities, Far lies beyond it."""
    world = do(do(plain_world(), "hide", player=0), "reveal", player=0, tiles=box(0, 0, 9, 19))
    for at, player, name in (([2, 2], 0, "Home"), ([4, 15], 1, "Near"), ([11, 5], 1, "Far")):
        world = do(world, "add_city", at=at, player=player, name=name)
    return do(world, "change_buildings", at=[4, 15], add=["Palace", "Granary"])


def test_what_is_unexplored_is_absent(world):
    for at in ([3, 3], [8, 18], [15, 15]):
        world = do(world, "add_unit", at=at, player=1, kind="Warriors")
    known = known_to(do(world, "add_base", at=[15, 15], kind="Fortress", player=1))
    east = np.arange(400) % 20 > 9
    assert (known.world.unknown == east).all()
    assert (known.claims.owner[east] == -1).all()
    assert not known.world.has_kind("base").any()
    assert {city.name: city.buildings for city in known.world.cities.values()} == {
        "Home": set(),
        "Near": {"Palace"},
    }
    assert [unit.tile for unit in known.world.units.values()] == [63]


def test_land_held_by_something_unseen_stays_foreign(world):
    known = known_to(world).world
    after = compute_borders(do(known, "add_city", at=[6, 5], player=0))
    assert after.owner[[107, 108]].tolist() == [1, 1]
    # Near is in plain view, so its land can be taken by the rules.
    assert compute_borders(do(known, "add_city", at=[4, 10], player=0)).owner[11 * 20 + 4] == 0


def test_a_known_stretch_of_sea_is_no_lake():
    world = do(drawn_world(["gggg" + "." * 12] * 12), "hide", player=0)
    known = known_to(do(world, "reveal", player=0, tiles=box(0, 3, 7, 6))).world
    assert compute_borders(do(known, "add_city", at=[3, 5], player=0)).owner[84:87].tolist() == [0, -1, -1]


def test_a_city_founded_behind_fogged_borders_is_absent(world):
    world = do(setting(world, foggedborders=True), "accept_borders")
    assert 9 * 20 + 8 not in known_to(do(world, "add_city", at=[8, 9], player=1)).world.cities


def test_the_author_and_the_players_of_an_open_map_know_all(world):
    assert known_to(world, -1).world is world
    open_map = do(plain_world(), "add_city", at=[5, 5], player=1)
    assert known_to(open_map).world is open_map
    with pytest.raises(MarchlandError, match="no player 7"):
        known_to(world, 7)


@every_shape
def test_secrets_change_nothing_and_strangers_stay_put(shape):
    for seed in range(6):
        world, claims = half_explored(seed, shape)
        one, other = as_known(world, claims, 0), as_known(*with_other_secrets(world, claims, 0, seed), 0)
        for part in ("terrain", "extras", "extra_owner", "known"):
            assert np.array_equal(getattr(one.world, part), getattr(other.world, part)), (seed, part)
        for part in ("cities", "units", "names", "players"):
            assert getattr(one.world, part) == getattr(other.world, part), (seed, part)
        assert np.array_equal(one.claims.source, other.claims.source), seed
        assert np.array_equal(one.claims.owner, Sight(world, claims).owners(0)), seed
        foreign, after = one.claims.owner > 0, compute_borders(one.world).owner
        foreign[list(one.world.cities)] = False
        foreign[one.world.has_kind("base")] = False
        assert np.array_equal(after[foreign], one.claims.owner[foreign]), seed


@needs_cases
@pytest.mark.parametrize(
    "name", ["2.5-ai-game.sav.gz", "3.2-multiplayer-game.sav.gz", "3.3dev-turn354.sav.zst"]
)
def test_a_player_knows_the_foreign_cities_that_its_save_lists_and_no_others(name, tmp_path):
    save_world(read_save(CASES / "files" / name), tmp_path / "game.marchland")
    world = open_world(tmp_path / "game.marchland")
    claims, checked = compute_borders(replace(world, history="stored")), 0
    standing = {city.id: city for city in world.cities.values()}
    for number, section in player_sections(SectionFile(world.origin.text, name)).items():
        if "dc_total" in section and world.players[number].alive:
            listed = {row.number("id"): row.number("size") for row in section.table("dc").values()}
            sight = Sight(world, claims)
            fog = sight.known(number) & ~sight.seen(number)
            known = as_known(world, claims, number).world.cities.values()
            fogged = {city.id: city.size for city in known if fog[city.tile]}
            assert fogged == {
                key: size for key, size in listed.items() if key in standing and fog[standing[key].tile]
            }
            checked += len(fogged)
    assert checked
