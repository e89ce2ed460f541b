"""Finding cities and units by what they are, without a scan for each edit."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from itertools import islice
from typing import Generic, TypeVar

Piece = TypeVar("Piece")
Index = dict[Hashable, set[int]]


class Register(Generic[Piece]):
    """Writes to one of a draft's mappings. An index is built when first asked for, and then kept up."""

    def __init__(
        self, read: Callable[[], Mapping[int, Piece]], write: Callable[[], dict[int, Piece]]
    ) -> None:
        self._read, self._write = read, write
        self._indexes: dict[Callable[[Piece], Iterable[Hashable]], Index] = {}

    def __setitem__(self, key: int, piece: Piece) -> None:
        self._unlist(key)
        self._write()[key] = piece
        for headings, index in self._indexes.items():
            for heading in headings(piece):
                index.setdefault(heading, set()).add(key)

    def __delitem__(self, key: int) -> None:
        self._unlist(key)
        del self._write()[key]

    def _unlist(self, key: int) -> None:
        if (old := self._read().get(key)) is not None:
            for headings, index in self._indexes.items():
                for heading in headings(old):
                    index[heading].remove(key)
                    if not index[heading]:
                        del index[heading]

    def _index(self, headings: Callable[[Piece], Iterable[Hashable]]) -> Index:
        if headings not in self._indexes:
            index = self._indexes[headings] = {}
            for key, piece in self._read().items():
                for heading in headings(piece):
                    index.setdefault(heading, set()).add(key)
        return self._indexes[headings]

    def listed(self, headings: Callable[[Piece], Iterable[Hashable]]) -> Collection[Hashable]:
        """Every heading that some piece is listed under."""
        return self._index(headings).keys()

    def under(
        self, headings: Callable[[Piece], Iterable[Hashable]], heading: Hashable, limit: int | None = None
    ) -> list[Piece]:
        """In the order of their keys. With a limit, just some of them."""
        return [self._read()[key] for key in sorted(islice(self._index(headings).get(heading, ()), limit))]
