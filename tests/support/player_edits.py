"""Random keys for the edits of a player who traces a game and plans in it."""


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
    }
