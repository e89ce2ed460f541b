"""What every edit is: a small value that the mouse, `--apply` and the API all make alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from marchland.edits.draft import Draft
from marchland.errors import MarchlandError, Warn, ignore
from marchland.world.world import World

OPERATIONS: dict[str, type["Edit"]] = {}


class Edit(ABC):
    """A frozen dataclass whose fields are the keys of its JSON form. Positions are native."""

    op: ClassVar[str]

    def __init_subclass__(cls, op: str = "") -> None:
        """An edit without an `op` has no JSON form."""
        cls.op = op
        if op:
            OPERATIONS[op] = cls

    @abstractmethod
    def apply(self, draft: Draft) -> None:
        """Change the draft, or raise MarchlandError."""


class EditError(MarchlandError):
    """A refusal that also knows which of a list of edits it was."""

    def __init__(self, cause: str, index: int) -> None:
        super().__init__(cause)
        self.index = index


def apply_edits(world: World, edits: Iterable[Edit], warn: Warn = ignore) -> World:
    """A new world. If any edit is refused, there is none."""
    draft = Draft(world, warn)
    for index, edit in enumerate(edits):
        try:
            edit.apply(draft)
        except MarchlandError as error:
            raise EditError(str(error), index) from None
    return draft.finish()
