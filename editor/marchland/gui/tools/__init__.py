"""One file per tool. A tool turns pointer events on tiles into edits."""
