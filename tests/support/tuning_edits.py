"""Makers of the tuner's random edits."""


def tuning_makers(world, random):
    def effect():
        return random.choice(world.rules.radius_effects).label

    def requirements():
        return random.sample(
            [f"MinSize {random.randint(1, 9)} City", "not Tech Pottery Player"], random.randrange(3)
        )

    return {
        "add_radius_effect": lambda: {"value": random.randint(-3, 9), "requirements": requirements()},
        "change_radius_effect": lambda: {
            "name": effect(),
            "value": random.randint(-3, 9),
            "requirements": requirements(),
        },
        "grow_cities": lambda: {"by": random.randint(-2, 3)},
        "populate": lambda: {
            "players": 2,
            "cities": 4,
            "seed": random.randrange(99),
            "clear": random.random() < 0.2,
        },
        "remove_radius_effect": lambda: {"name": effect()},
        "reset_radius_effects": dict,
    }
