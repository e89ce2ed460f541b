"""The difference between two worlds, kept small enough to hold thousands of for undo."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from marchland.arrays import Array
from marchland.world.world import World

_ABSENT: Any = object()


@dataclass(frozen=True)
class _Swap:
    sides: tuple[Any, Any]
    """Before and after."""

    def onto(self, _current: Any, side: int) -> Any:
        return self.sides[side]


@dataclass(frozen=True)
class _Cells(_Swap):
    where: Array

    def onto(self, current: Array, side: int) -> Array:
        array = current.copy()
        array.flat[self.where] = self.sides[side]
        return array


class _Entries(_Swap):
    def onto(self, current: Mapping[Any, Any], side: int) -> dict[Any, Any]:
        return {key: value for key, value in {**current, **self.sides[side]}.items() if value is not _ABSENT}


class _Tail(_Swap):
    def onto(self, current: tuple[Any, ...], side: int) -> tuple[Any, ...]:
        tail: tuple[Any, ...] = self.sides[side]
        return current[: len(current) - len(self.sides[1 - side])] + tail


def _difference(old: Any, new: Any) -> _Swap | None:
    if old is new:
        return None
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        if np.shape(old) != np.shape(new):
            return _Swap((old, new))
        where = np.flatnonzero(old != new).astype(np.int32)
        return _Cells((old.flat[where], new.flat[where]), where) if len(where) else None
    if old == new:
        return None
    if isinstance(old, Mapping):
        keys = [key for key in old.keys() | new.keys() if old.get(key, _ABSENT) is not new.get(key, _ABSENT)]
        return _Entries(
            ({key: old.get(key, _ABSENT) for key in keys}, {key: new.get(key, _ABSENT) for key in keys})
        )
    if isinstance(old, tuple) and old == new[: len(old)]:
        return _Tail(((), new[len(old) :]))
    return _Swap((old, new))


class Change:
    """Holds only the tiles and entries that differ, so its size goes by the edit and not by the map."""

    def __init__(self, before: World, after: World) -> None:
        parts = ((part.name, getattr(before, part.name), getattr(after, part.name)) for part in fields(World))
        self._parts = {name: found for name, old, new in parts if (found := _difference(old, new))}

    def __bool__(self) -> bool:
        return bool(self._parts)

    def undone(self, world: World) -> World:
        return self._onto(world, 0)

    def redone(self, world: World) -> World:
        return self._onto(world, 1)

    def _onto(self, world: World, side: int) -> World:
        return replace(
            world, **{name: part.onto(getattr(world, name), side) for name, part in self._parts.items()}
        )
