"""Where the files that ship with Marchland are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds them inside the package; a checkout keeps them beside the source root.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1] / "resources"


def sample_paths() -> list[Path]:
    """The first opens when Marchland starts without a file."""
    return sorted((RESOURCES / "samples").iterdir())
