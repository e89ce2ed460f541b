"""A city's books for one turn: what it makes, loses, uses and keeps."""

from dataclasses import dataclass, replace

from marchland.arrays import Ints
from marchland.economy.figures import celebrating, economy_of, percent_of, total
from marchland.economy.labour import Labour, labour
from marchland.economy.upkeep import unit_upkeep
from marchland.economy.waste import city_waste
from marchland.economy.yields import city_yields
from marchland.rules.ruleset import OUTPUTS
from marchland.world.facts import Facts
from marchland.world.pieces import City
from marchland.world.world import World


@dataclass(frozen=True)
class Account:
    """One output. Trade routes and disorder are not in it."""

    base: int
    """From tiles and specialists."""
    bonus: int
    """From buildings and the like."""
    waste: int
    used: int
    """By citizens and units."""

    @property
    def surplus(self) -> int:
        return self.base + self.bonus - self.waste - self.used


def output_percent(world: World, city: City, output: str) -> int:
    """What buildings and the government make of the output of tiles and specialists; 100 is no change."""
    facts = Facts(world, city.owner, city, output=output, celebrating=celebrating(world, city))
    return max((100 + total(facts, "output_bonus")) * (100 + total(facts, "output_bonus_2")) // 100, 0)


def account(world: World, city: City, work: Labour, output: str, taxes: int = 0) -> Account:
    """`taxes` is this output's share of trade, for gold, luxury and science."""
    facts = Facts(world, city.owner, city, output=output, celebrating=celebrating(world, city))
    if output in OUTPUTS:
        base = int(work.yields[OUTPUTS.index(output), work.worked].sum())
    else:
        base = int(city_yields(world, city, work.tiles[work.worked], [output]).sum())
    for name, count in zip(world.ruleset.specialists, work.specialists, strict=False):
        base += count and count * total(replace(facts, specialist=name), "specialist_output")
    factor = output_percent(world, city, output)
    waste = int(city_waste(world, city, output).of(percent_of(base, factor)))
    used = unit_upkeep(world, city, output) if output in ("food", "shield") else 0
    if output == "food":
        used += economy_of(world).food_cost * city.size
    base += taxes
    return Account(base, int(percent_of(base, factor)) - base, waste, used)


def city_output(world: World, city: City, owner: Ints | None = None) -> dict[str, Account]:
    """By "food", "shield" and "trade". `owner` is as for `labour`."""
    work = labour(world, city, owner)
    return {output: account(world, city, work, output) for output in OUTPUTS}
