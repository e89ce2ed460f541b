"""Taking up one suggested name."""

from dataclasses import dataclass

from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.edits.name_keeping import add_names
from marchland.world.names import Name


@dataclass(frozen=True)
class AdoptName(Edit):
    name: Name

    def apply(self, draft: Draft) -> None:
        add_names(draft, [self.name])
