"""JSON that people write, whose faults are told by their line."""

import json
from pathlib import Path
from typing import Any

from marchland.errors import MarchlandError


def parsed_json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise MarchlandError(f"this is not valid JSON: {error.msg}", path, error.lineno) from None
    except (RecursionError, ValueError):
        raise MarchlandError("this JSON is nested too deep or holds too long a number", path) from None
