"""The public face, which `marchland` exports. The commands are thin wrappers round it."""
