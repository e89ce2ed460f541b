"""Tile geometry by the book, one tile at a time, sharing no logic with marchland.grid."""

from math import isqrt


class Geometry:
    def __init__(self, grid):
        self.width, self.height = grid.width, grid.height
        self.iso, self.hex, self.wrap_x, self.wrap_y = grid.iso, grid.hex, grid.wrap_x, grid.wrap_y
        self._offsets = {}
        self._around = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if self.steps(dx, dy) == 1]
        self._sides = [(dx, dy) for dx, dy in self._around if self.hex or dx == 0 or dy == 0]

    def to_map(self, x, y):
        if not (self.iso or self.hex):
            return x, y
        mx = (y + (y & 1)) // 2 + x
        return mx, y - mx + self.width

    def tile_at(self, mx, my):
        """None off the map."""
        x, y = mx, my
        if self.iso or self.hex:
            y = mx + my - self.width
            x = (2 * mx - y - (y & 1)) // 2
        x = x % self.width if self.wrap_x else x
        y = y % self.height if self.wrap_y else y
        return y * self.width + x if 0 <= x < self.width and 0 <= y < self.height else None

    def steps(self, dx, dy):
        if self.hex and (dx * dy < 0 if self.iso else dx * dy > 0):
            return abs(dx) + abs(dy)
        return max(abs(dx), abs(dy))

    def length_sq(self, dx, dy):
        return self.steps(dx, dy) ** 2 if self.hex else dx * dx + dy * dy

    def distance_sq(self, start, end):
        y, x = divmod(start, self.width)
        dx, dy = end % self.width - x, end // self.width - y
        if self.wrap_x:
            dx = (dx + self.width // 2) % self.width - self.width // 2
        if self.wrap_y:
            dy = (dy + self.height // 2) % self.height - self.height // 2
        (ax, ay), (bx, by) = self.to_map(x, y), self.to_map(x + dx, y + dy)
        return self.length_sq(bx - ax, by - ay)

    def offsets(self, radius_sq):
        if radius_sq not in self._offsets:
            reach = isqrt(max(radius_sq, 0))
            span = range(-reach, reach + 1)
            self._offsets[radius_sq] = [
                (x, y) for x in span for y in span if self.length_sq(x, y) <= radius_sq
            ]
        return self._offsets[radius_sq]

    def stepped(self, tile, offsets):
        mx, my = self.to_map(tile % self.width, tile // self.width)
        tiles = (self.tile_at(mx + dx, my + dy) for dx, dy in offsets)
        return [each for each in tiles if each is not None]

    def disc(self, tile, radius_sq):
        return list(dict.fromkeys(self.stepped(tile, self.offsets(radius_sq))))

    def neighbours(self, tile, sides=False):
        return self.stepped(tile, self._sides if sides else self._around)


class Landscape:
    """Bodies by flood fill. Each is numbered by its first tile."""

    def __init__(self, geometry, water, sides=False):
        self.water = water
        self.body = [None] * len(water)
        self.area = {}
        shores = {}
        for first in range(len(water)):
            if self.body[first] is not None:
                continue
            self.body[first], members, shores[first] = first, [first], []
            for tile in members:
                for other in geometry.neighbours(tile, sides):
                    if water[other] != water[first]:
                        shores[first].append(other)
                    elif self.body[other] is None:
                        self.body[other] = first
                        members.append(other)
            self.area[first] = len(members)
        self.touches = {body: {self.body[tile] for tile in tiles} for body, tiles in shores.items()}
