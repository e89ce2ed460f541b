"""Edits as data: the operations, applying them, and undo."""
