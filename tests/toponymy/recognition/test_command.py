import json

from marchland.api.maps import open_map
from marchland.cli.main import main
from tests.support.handmade_files import save_text, written
from tests.support.no_freeciv import data_folder  # noqa: F401


def test_the_command_lists_what_is_recognised(tmp_path, capsys):
    written(tmp_path, save_text())
    path = str(tmp_path / "game.sav")
    assert main(["features", path, "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["features"]
    assert listed
    assert all({"kind", "name", "tiles", "prominence"} <= each.keys() for each in listed)
    assert [(each["kind"], each["tiles"]) for each in listed] == [
        (each.kind, each.tiles.tolist()) for each in open_map(path).features()
    ]
