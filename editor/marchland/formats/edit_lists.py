"""Lists of edits in JSON, as `--apply` takes them."""

import json
from pathlib import Path

from marchland.errors import MarchlandError
from marchland.formats.compression import read_text
from marchland.formats.syntax import decoded


def read_edit_list(path: Path) -> list[object]:
    try:
        data = json.loads(decoded(read_text(path)))
    except json.JSONDecodeError as error:
        raise MarchlandError(f"this is not valid JSON: {error.msg}", path, error.lineno) from None
    except (RecursionError, ValueError):
        raise MarchlandError("this JSON is nested too deep or holds too long a number", path) from None
    if not isinstance(data, list):
        raise MarchlandError(
            'it must hold a list of edits, such as [{"op": "remove_city", "at": [3, 4]}]', path
        )
    return data
