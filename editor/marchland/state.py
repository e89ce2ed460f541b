"""Where Marchland keeps what it remembers for one user."""

import os
from pathlib import Path

from platformdirs import user_state_path


def home() -> Path:
    return Path(os.environ.get("MARCHLAND_HOME") or user_state_path("marchland", appauthor=False))
