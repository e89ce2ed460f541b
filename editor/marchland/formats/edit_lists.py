"""Lists of edits in JSON, as `--apply` takes them."""

from pathlib import Path

from marchland.errors import MarchlandError
from marchland.formats.compression import read_text
from marchland.formats.json_text import parsed_json
from marchland.formats.syntax import decoded


def read_edit_list(path: Path) -> list[object]:
    data = parsed_json(decoded(read_text(path)), path)
    if not isinstance(data, list):
        raise MarchlandError(
            'it must hold a list of edits, such as [{"op": "remove_city", "at": [3, 4]}]', path
        )
    return data
