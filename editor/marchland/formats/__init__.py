"""Reading and writing files: section files, saves and rulesets."""
