"""Tile geometry: topologies, wrapping, discs and bodies."""
