import json
import zipfile
from base64 import b64decode
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from io import BytesIO
from pathlib import Path
from random import Random

import numpy as np
import pytest

from marchland.borders.histories import compute_borders
from marchland.edits.edit import apply_edits
from marchland.edits.rules import UseRules
from marchland.errors import MarchlandError
from marchland.formats import project
from marchland.formats.export.writer import export_text
from marchland.formats.files import open_world, save_project
from marchland.formats.project import project_bytes
from marchland.formats.project_names import PLACE_NAMES
from marchland.grid.areas import Area
from marchland.grid.grid import Grid
from marchland.rules.effects import Effect, Requirement
from marchland.rules.presets import preset
from marchland.rules.ruleset import Building, Economy, Extra, Nation, Ruleset, Tech, Terrain, UnitType
from marchland.rules.settings import Rules
from marchland.world.names import Expense, Name, Naming, Recollection
from marchland.world.pieces import (
    City,
    CityState,
    Memory,
    Player,
    PlayerState,
    Site,
    SourceEdit,
    Start,
    Tracing,
    Unit,
)
from marchland.world.plans import Pencilled, Plan
from marchland.world.world import Claims, Origin, Scenario, Stored, World
from tests.support.exports import small_game
from tests.support.places import CASES, needs_cases
from tests.support.random_edits import assert_same_world, random_edits

SAMPLE = Path(__file__).with_name("version-1.marchland")
GAME = small_game()
OLD_FILE = (
    b'[savefile]\noptions=" +version3"\nversion=40\nrulesetdir="far"\n[game]\nturn=0\n[map]\n'
    b't0000="gg"\nt0001="gg"\n'
)


GREY_DOT = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)


def version_1_world():
    """What the version 1 sample holds. It never changes."""
    rule = Requirement("minsize", "2", "city", False)
    marsh = Terrain("Marsh", "g", True, 1, 2, 3, ("Peat",), ("Wet",), ("CanRoad",), ("Land",), (1, 2, 3))
    tower = Extra("Tower", "base", "w", 1, 2, 3, 4, 5, (rule,), ("Peat",))
    ruleset = Ruleset(
        name="near",
        location="rules/near",
        radius_sq_city=2,
        size_effect=3,
        radius_sq_city_permanent=-4,
        init_city_radius_sq=1,
        claims_by_effect=True,
        settings={"borders": "EXPAND", "share": 0.5},
        terrains=(marsh,),
        extras=(tower,),
        techs=(Tech("Oars", ("Claim_Ocean",)),),
        buildings=(Building("Hall", "SmallWonder", (rule,)),),
        unit_types=(UnitType("Kite", "Air", 20, 2, 8),),
        governments=("Moot",),
        specialists=("bard",),
        nations=(Nation("Fen", "Fens", "Reed", ("Old",), ("Wren",), ("Ely",), (4, 5, 6), False),),
        effects=(Effect("city_radius_sq", 1, (rule,), "effect_1", "Tithe"),),
        player_colours=((7, 8, 9),),
    )
    city = City(7, 1, 9, 'Øst "1"\n', 3, 4, frozenset({"Hall"}), 2, True)
    site = Site(city, frozenset({"Tower"}), 9)
    claims = Claims(np.array([9, -1, 9, -1, -1, 300], np.int16), np.array([0, -1, 0, -1, -1, 5], np.int32))
    name = Name(
        *(3, "region", "Mere", Area.of([0, 2, 3]), 9, "wet", True, True, True, True, (0.5, 1.0)),
        audience="owner",
        start=2,
        awaited=Area.of([4]),
        shown_to=frozenset({4}),
        history=(Naming("name", "Pool", 9),),
        recollections=(Recollection(4, "Pool", 9),),
    )
    earlier = Rules(Ruleset("far"), {"size_effect": 2})
    return World(
        grid=Grid(3, 2, True, True, True, True),
        rules=Rules(ruleset, {"border_sq.Tower": 9, "Claim_Ocean_Limited": "Oars"}),
        terrains=(marsh, Terrain("Moor", "m")),
        terrain=np.array([0, 1, 0, 0, 0, 1], np.uint8),
        extra_types=(tower,),
        extras=np.array([[0, 1, 0, 0, 0, 0]], np.uint8),
        extra_owner=np.array([-1, 9, -1, -1, -1, -1], np.int16),
        stored=Stored(claims, np.zeros(6, np.uint8), (marsh,), earlier),
        history="continue",
        source_edits=[SourceEdit(1, Site(), site)],
        known=np.array([[0] * 6, [2, 2, 2, 0, 0, 2]], np.uint8),
        players={
            9: Player(
                9,
                "Wren",
                "Fen",
                (1, 1, 2),
                4,
                "Moot",
                frozenset({"Oars"}),
                {3: "War"},
                False,
                True,
                False,
                frozenset({3}),
            )
        },
        cities={1: city},
        units={8: Unit(8, 2, 9, "Kite", 7)},
        starts={3: Start(("Fen",), True)},
        labels={4: "語"},
        settings={"citymindist": 4, "fogofwar": False, "startunits": "cw"},
        scenario=Scenario("Name", "Description", "Authors"),
        turn=12,
        last_id=250,
        origin=Origin(OLD_FILE, "far", 40, True, np.array([0, 1, -1, 2, 3, -1], np.int32)),
        ruleset_name="near",
        names={3: name},
        memories={9: (Memory(4, Area.of([1])),)},
        markers={5: "Ford here"},
        naming={"toponymy": "structural", "label.turn_factor": 1.5, "label.cap": "none"},
        terrain_kinds={"Moor": "wet"},
        ledger=[Expense(9, "rename", "Mere", 2.5, 10.0)],
        tracing=Tracing("dot.png", GREY_DOT, (-1, 0, 4, 2), 30),
    )


def version_2_world():
    """What the version 2 sample holds. It never changes."""
    world = version_1_world()
    old = world.ruleset
    rule = Requirement("tech", "Oars", "player")
    marsh = replace(old.terrains[0], irrigation_food=1, mining_shield=2, road_share=(3, 4, 5), defence=6)
    tower = replace(
        old.extras[0],
        flags=("Tall",),
        know_how=(rule,),
        bridged_over=("Peat",),
        road_fixed=(1, 2, 3),
        road_gain=(4, 5, 6),
        road_percent=(7, 8, 9),
        defence=10,
        calm_steps=2,
    )
    ruleset = replace(
        old,
        script="rules/near.serv",
        terrains=(marsh,),
        extras=(tower,),
        techs=(replace(old.techs[0], cost=12.5),),
        buildings=(replace(old.buildings[0], cost=30, flags=("Gold",)),),
        unit_types=(UnitType("Kite", "Air", 20, 2, 8, ("NonMil",), ("Flies",), 1, 2, 3, 4, 5, (100, 120)),),
        economy=Economy(
            3,
            (5, 6),
            7,
            (1, 2, 3),
            4,
            False,
            9,
            ("Hall",),
            (90, 95),
            "cities",
            11,
            True,
            1,
            12,
            True,
            "Moot",
            "Riot",
            3,
            50,
        ),
    )
    city = replace(world.cities[1], saved=CityState(1, 3, 8, (0, 2), (1,), True, True, 2, ((4, 2),), 17))
    return replace(
        world,
        rules=Rules(ruleset, world.rules.overrides, displaced_effects=()),
        cities={1: city},
        players={9: replace(world.players[9], saved=PlayerState("Hard", 2, 60, 10))},
        plans=[Plan("West", False, (Pencilled(2, 9, 14, "Ely", 2, "Tower"),))],
        tracing=replace(world.tracing, corners=(0.5, 0.0, 1.0, 0.5, 0.0, 0.5)),
    )


def full_world():
    """No field of any kind of part is left at its default. Fields that came after version 2 are set here."""
    return version_2_world()


def parts(value):
    """Every dataclass in a value."""
    if is_dataclass(value):
        yield value
        value = [getattr(value, member.name) for member in fields(value)]
    if hasattr(value, "values"):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from parts(each)


def through(world, tmp_path):
    save_project(world, tmp_path / "map.marchland")
    return open_world(tmp_path / "map.marchland")


def repacked(tmp_path, change, method=zipfile.ZIP_STORED):
    """The sample, after `change(json, members)`."""
    with zipfile.ZipFile(SAMPLE) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    data = json.loads(members.pop("project.json"))
    change(data, members)
    with zipfile.ZipFile(tmp_path / "map.marchland", "w", method) as archive:
        for name, content in {"project.json": json.dumps(data), **members}.items():
            archive.writestr(name, content)
    return tmp_path / "map.marchland"


def test_the_full_world_sets_every_field_there_is():
    """A new field fails here until the full world sets it, and then below until the project carries it."""
    everything, given = set(), set()
    for part in parts(full_world()):
        for member in (member for member in fields(part) if member.compare):
            default = member.default if member.default_factory is MISSING else member.default_factory()
            value = getattr(part, member.name)
            everything.add((type(part).__name__, member.name))
            if isinstance(value, np.ndarray) or value != default:
                given.add((type(part).__name__, member.name))
    assert everything - given == set()


def test_every_field_is_carried(tmp_path):
    back, full = through(full_world(), tmp_path), full_world()
    assert_same_world(back, full)
    # Equality passes over what a save told.
    assert (back.cities[1].saved, back.players[9].saved) == (full.cities[1].saved, full.players[9].saved)


def test_the_version_1_sample_opens_whole():
    assert_same_world(open_world(SAMPLE), version_1_world())


def test_the_version_2_sample_opens_whole():
    back, whole = open_world(SAMPLE.with_name("version-2.marchland")), version_2_world()
    assert_same_world(back, whole)
    assert (back.cities[1].saved, back.players[9].saved) == (whole.cities[1].saved, whole.players[9].saved)


def test_the_keys_of_place_names_may_be_absent(tmp_path):
    world = open_world(repacked(tmp_path, lambda data, _: [data["map"].pop(key) for key in PLACE_NAMES]))
    assert (world.names, world.ledger, world.toponymy) == ({}, (), "open")


def test_every_key_is_documented():
    text = (Path(__file__).parents[2] / "docs" / "formats.md").read_text("utf-8")
    keys = set()
    with zipfile.ZipFile(BytesIO(project_bytes(full_world()))) as archive:
        json.loads(archive.read("project.json"), object_hook=lambda found: keys.update(found))
        keys.update(archive.namelist())
    world = full_world()
    chosen = {
        *world.settings,
        *world.ruleset.settings,
        *world.rules.overrides,
        *world.naming,
        *world.terrain_kinds,
    }
    assert {key for key in keys - chosen if f"`{key}`" not in text} == set()


@pytest.mark.parametrize("seed", range(5))
def test_edited_games_come_back_with_the_same_borders_and_export(seed, tmp_path):
    world = apply_edits(GAME, random_edits(GAME, Random(seed), 20))
    back = through(world, tmp_path)
    assert_same_world(back, world)
    assert (compute_borders(back).source == compute_borders(world).source).all()
    assert export_text(back) == export_text(world)
    assert project_bytes(back) == project_bytes(world)


def test_shared_parts_stay_shared_and_arrays_read_only(tmp_path):
    back = through(GAME, tmp_path)
    assert back.stored.rules is back.rules
    assert back.stored.terrain is back.terrain
    assert back.stored.terrains is back.terrains
    assert not back.stored.claims.owner.flags.writeable
    tuned = through(replace(GAME, rules=GAME.rules.changed("size_effect", 2)), tmp_path)
    assert tuned.stored.rules.ruleset is tuned.ruleset


def test_a_given_ruleset_is_put_in_force(tmp_path):
    save_project(GAME, tmp_path / "map.marchland")
    tried = apply_edits(GAME, [UseRules(preset("civ2civ3"))])
    assert_same_world(open_world(tmp_path / "map.marchland", preset("civ2civ3")), tried)


@needs_cases
@pytest.mark.parametrize("path", sorted((CASES / "files").glob("*.sav*")), ids=lambda path: path.name)
def test_every_real_file_comes_back_with_nothing_lost(path, tmp_path, monkeypatch):
    if path.name.startswith(("2.2-", "no-map")):
        with pytest.raises(MarchlandError):
            open_world(path)
        return
    world = open_world(path)
    save_project(world, tmp_path / "map.marchland")
    monkeypatch.setenv("FREECIV_DATA_PATH", str(tmp_path))
    back = open_world(tmp_path / "map.marchland")
    assert_same_world(back, world)
    assert export_text(replace(back, history="stored")).text == world.origin.text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data, _: data.update(version=project.VERSION + 1), "newer Marchland"),
        (lambda data, _: data.update(format="other"), "not a Marchland project"),
        (lambda data, _: data["map"].pop("turn"), "map.turn is missing"),
        (lambda data, _: data["map"]["grid"].update(width=2_000_000), "the limit is 2,048,000"),
        (lambda data, _: data["map"]["cities"][0].update(size=0), "map.cities.0.size must be"),
        (lambda data, _: data["map"]["cities"][0].update(tile=6), "city's tile"),
        (lambda data, _: data["map"]["units"][0].update(owner=2), "player 2, who is not listed"),
        (lambda data, _: data["map"]["units"].append(data["map"]["units"][0]), "twice"),
        (lambda data, _: data["map"]["settings"].update(borders="wavy"), "wavy"),
        (lambda data, _: data["rules"].update(changes={"name": 1}), "no setting"),
        (lambda _, members: members.pop("known.bin"), "known.bin is missing"),
        (lambda _, members: members.update({"terrain.bin": bytes(5)}), "5 bytes, not 6"),
        (lambda _, members: members.update({"terrain.bin": bytes(10**6)}), "its limit is 6"),
        (lambda _, members: members.update({"terrain.bin": b"\2" * 6}), "terrain must be"),
        (lambda _, members: members.update({"extras.bin": b"\2" * 6}), "does not list"),
        (lambda _, members: members.update({"imported_tiles.bin": b"\4\0\0\0" * 6}), "place in imported.sav"),
        (lambda _, members: members.update({"imported.sav": b"junk"}), "imported.sav"),
        (lambda _, members: members.update({"project.json": "[" * 100_000}), "not JSON"),
    ],
)
def test_damage_gets_one_clear_message(change, words, tmp_path):
    with pytest.raises(MarchlandError, match=words) as caught:
        open_world(repacked(tmp_path, change))
    assert caught.value.file == str(tmp_path / "map.marchland")


def test_oversized_json_is_neither_read_nor_written(monkeypatch):
    monkeypatch.setattr(project, "MAX_JSON_BYTES", 100)
    with pytest.raises(MarchlandError, match="its limit is 100"):
        open_world(SAMPLE)
    with pytest.raises(MarchlandError, match="than a project holds"):
        project_bytes(GAME)


def places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


@pytest.mark.parametrize("wrong", [None, -1, 1000, "", "语", []])
def test_any_wrong_value_is_refused_or_harmless(wrong, tmp_path):
    counts = []
    repacked(tmp_path, lambda data, _: counts.append(len(list(places(data)))))
    refused = 0
    for index in range(counts[0]):

        def spoil(data, _, index=index):
            holder, key = list(places(data))[index]
            holder[key] = wrong

        try:
            world = open_world(repacked(tmp_path, spoil))
        except MarchlandError:
            refused += 1
            continue
        assert len(compute_borders(world).owner) == world.grid.size
        with suppress(MarchlandError):
            assert export_text(world).text
    assert refused > counts[0] / 2


def test_a_project_cut_or_garbled_anywhere_is_refused_or_intact(tmp_path):
    whole, path = SAMPLE.read_bytes(), tmp_path / "map.marchland"
    for at in range(0, len(whole), 5):
        path.write_bytes(whole[:at])
        with pytest.raises(MarchlandError, match="damaged"):
            open_world(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            world = open_world(path)
        except MarchlandError:
            continue
        assert_same_world(world, version_1_world())
