"""Maps from a seed or a picture."""
