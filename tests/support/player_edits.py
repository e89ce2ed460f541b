"""Random keys for the edits of a player who traces a game and plans in it."""

import struct
import zlib
from base64 import b64encode


def grey_png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    rows = zlib.compress((b"\0" + b"\x80" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def player_makers(world, random):
    """As in `random_edits`: each raises IndexError if there is nothing to edit."""
    grid = world.grid

    def place():
        return list(grid.position(random.randrange(grid.size)))

    def player():
        return random.choice(sorted(world.players))

    def name():
        return f"Ré {random.randrange(10**6)}"

    def pencilled():
        plan = random.choice(world.plans)
        return {"at": list(grid.position(random.choice(plan.pieces).tile)), "plan": plan.name}

    return {
        "add_plan": lambda: {"name": name()},
        "set_plan": lambda: {"plan": random.choice(world.plans).name, "shown": random.random() < 0.5},
        "remove_plan": lambda: {"plan": random.choice(world.plans).name},
        "pencil": lambda: {
            "at": place(),
            "player": player(),
            "turn": world.turn + random.randrange(9),
            "base": random.choice(["", "", *(base.name for base in world.base_types[:1])]),
        },
        "set_pencilled": lambda: pencilled() | {"to": place(), "size": random.randint(1, 5)},
        "remove_pencilled": pencilled,
        "make_real": pencilled,
        "set_turn": lambda: {"turn": world.turn + random.randint(1, 3)},
        "paint_claims": lambda: {"tiles": [place(), place()], "player": random.choice([None, player()])},
        "observe_city": lambda: {
            "at": place(),
            "player": player(),
            "name": name(),
            "size": random.randint(1, 9),
        },
        "set_tracing": lambda: {"picture": b64encode(grey_png(random.randint(4, 9), 4)).decode()},
        "align_tracing": lambda: {"pixels": [[0, 0], [3, random.uniform(2, 4)]], "tiles": [[1, 1], [4, 5]]},
        "remove_tracing": dict,
    }
