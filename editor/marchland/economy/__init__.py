"""Yields, waste, growth, upkeep and migration, by Freeciv's formulas and the ruleset's effects."""
