"""The picture that a map is traced from."""

from dataclasses import dataclass

from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.world.pieces import Tracing


@dataclass(frozen=True)
class SetTracing(Edit):
    tracing: Tracing | None

    def apply(self, draft: Draft) -> None:
        draft.set(tracing=self.tracing)
