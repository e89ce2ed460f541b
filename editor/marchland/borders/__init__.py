"""The border engine, and why a tile has its owner. `docs/borders.md` states the rules."""
