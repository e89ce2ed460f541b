import json
import subprocess
import sys

import pytest

from marchland import __version__
from marchland.cli.main import main
from tests.support.handmade_files import changed, save_text, write_ruleset, written
from tests.support.no_freeciv import data_folder  # noqa: F401


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder that holds game.sav, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    written(tmp_path, save_text())

    def command(line):
        return main(line.split()), *capsys.readouterr()

    return command


def data(result):
    status, output, _ = result
    assert status == 0
    return json.loads(output)


def test_info(run):
    expected = {"width": 6, "height": 4, "iso": True, "hex": False, "wrap_x": True, "wrap_y": False}
    expected |= {"ruleset": "classic", "cities": 2, "labels": 1, "stored_claims": 4}
    assert data(run("info game.sav --json")).items() >= expected.items()
    output = run("info game.sav --ruleset civ2civ3")[1]
    assert "6 x 4, iso, wraps east-west" in output
    assert "classic (shown under civ2civ3)" in output


def test_rules(run, tmp_path):
    write_ruleset(tmp_path / "mine")
    expected = {
        "radius_sq_city": 9,
        "size_effect": 1,
        "radius_sq_city_permanent": 0,
        "init_city_radius_sq": 5,
    }
    assert data(run("rules mine --json")).items() >= {**expected, "claiming_bases": {"Fortress": 8}}.items()
    lines = [line.split() for line in run("rules classic")[1].splitlines()]
    assert ["border_sq.Fortress", "5"] in lines


def test_borders_under_each_option(run, tmp_path):
    def claimed(options):
        found = data(run(f"borders game.sav --json {options}"))
        assert len(found["owner"]) == len(found["source"]) == 24
        assert sum(row["tiles"] for row in found["territory"]) == 24 - found["owner"].count(-1)
        return {tile: owner for tile, owner in enumerate(found["owner"]) if owner >= 0}

    assert claimed("--history stored") == {7: 0, 8: 0, 17: 2, 20: 2}
    assert len(claimed("")) > 16
    written(tmp_path, '[{"op": "give_city", "at": [5, 2], "player": 0}]', "edits.json")
    tiny = "--set radius_sq_city=0 --set size_effect=0 --set border_sq.Fortress=-1"
    assert claimed(f"{tiny} --apply edits.json") == {7: 0, 17: 0}


def test_the_table_and_the_explanation(run):
    table = [line.split() for line in run("borders game.sav --history stored")[1].splitlines()]
    assert table[1:] == [["Roman", "0", "1", "2", "0", "2"], ["Greek", "2", "1", "2", "0", "2"]]
    why = data(run("borders game.sav --why 1,1 --json"))["why"]
    assert (why["rule"], why["owner"], why["holder"]["name"]) == ("own_tile", 0, "Málaga")
    lines = run("borders game.sav --why 1,1")[1].splitlines()
    assert lines[:2] == ["Tile 1, 1: Roman", why["sentence"]]
    assert any(line.startswith("Outpost") for line in lines)


def test_warnings_stay_off_standard_output(run, tmp_path):
    written(tmp_path, changed(save_text(), '"classic"', '"lost"'))
    result = run("borders game.sav --json")
    assert "owner" in data(result)
    assert result[2].startswith("marchland: warning: game.sav: its ruleset lost was not found")


def test_names_reach_the_terminal_without_control_codes(run, tmp_path):
    written(tmp_path, changed(save_text(), 'Roman"\nteam', 'Ro\x1b[2Jman"\nteam'))
    assert "Ro [2Jman" in run("borders game.sav")[1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("info", "required: FILE"),
        ("info absent.sav", "absent.sav: there is no such file"),
        ("info cut.sav", "cut.sav, line 3: the file is cut short"),
        ("rules clasic", "try classic"),
        ("borders game.sav --ruleset lost", "no ruleset 'lost'"),
        ("borders game.sav --history never", "--history"),
        ("borders game.sav --why 6,0", "6, 0 is outside"),
        ("borders game.sav --why 3", "X,Y"),
        ("borders game.sav --set size_effect", "KEY=VALUE"),
        ("borders game.sav --set size_effect=101", "from 0 to 100"),
        ("borders game.sav --set size_efect=1", "try size_effect"),
        ("borders game.sav --set border_sq.Tower=1", "no base 'Tower'"),
        ("borders game.sav --set Claim_Ocean=Oars", "no tech 'Oars'"),
        ("borders game.sav --apply broken.json", "broken.json, line 2: this is not valid JSON"),
        ("borders game.sav --apply object.json", "object.json: it must hold a list"),
        ("borders game.sav --apply deep.json", "nested too deep"),
        ("borders game.sav --apply wrong.json", "wrong.json: edit 1 (remove_city): there is no city"),
    ],
)
def test_bad_input_gets_status_2_and_one_message(run, tmp_path, line, words):
    files = {"broken.json": "[\n{", "object.json": "{}", "deep.json": "[" * 200_000}
    files["wrong.json"] = '[{"op": "remove_city", "at": [0, 0]}]'
    files["cut.sav"] = save_text().partition("file]")[0]
    for name, text in files.items():
        written(tmp_path, text, name)
    status, output, messages = run(f"{line} --json")
    assert (status, output, messages.count("\n")) == (2, "", 1)
    assert words in messages


def test_commands_that_draw_nothing_load_no_qt(tmp_path):
    script = (
        "import sys; from marchland.cli.main import main\n"
        "for line in 'info game.sav', 'rules classic', 'borders game.sav --why 1,1':\n"
        "    assert not main(line.split())\n"
        "assert 'PySide6' not in sys.modules\n"
        "main(['--version'])"
    )
    written(tmp_path, save_text())
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == f"marchland {__version__}".encode()
