"""A ruleset as data, the settings that can be tuned, and the one evaluator for effects."""
