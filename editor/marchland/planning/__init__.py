"""Questions asked of a whole map, such as what is wrong with it."""
