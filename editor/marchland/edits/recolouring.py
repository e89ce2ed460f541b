"""Giving the players colours that colour-blind users can tell apart."""

from dataclasses import dataclass, replace

from marchland.edits.draft import Draft
from marchland.edits.edit import Edit
from marchland.world.safe_colours import safe_colours


@dataclass(frozen=True)
class UseSafeColours(Edit, op="use_safe_colours"):
    def apply(self, draft: Draft) -> None:
        for number, colour in safe_colours(draft.world).items():
            draft.players[number] = replace(draft.world.players[number], colour=colour)
