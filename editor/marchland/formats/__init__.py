"""Reading and writing files: saves, rulesets, projects, presets, and lists of edits, names and cities."""
