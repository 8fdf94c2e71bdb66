"""The texture atlas. A painter colours texels from their place on the model, in sRGB."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .shape import DOOR_HEIGHT, Array, Part
from .skeleton import EYE

ATLAS_SIZE = 256
GUTTER = 2  # Texels of repeated edge, so filtering does not bleed between patches.
SUPERSAMPLING = 4

CLAY = (206, 108, 66)
DARK_CLAY = (158, 72, 48)
CREAM = (250, 228, 190)
GLAZE = (44, 142, 144)
IRON = (62, 56, 64)
BRASS = (234, 180, 78)
SOOT = (40, 24, 26)
WHITE = (255, 253, 246)


class Canvas:
    """The texels of one patch: u runs around the part, ring along it, x, y, z through space."""

    def __init__(self, part: Part, width: int, height: int) -> None:
        def texel_centres(size: int) -> Array:
            centres = (np.arange(size * SUPERSAMPLING) + 0.5) / SUPERSAMPLING
            return np.clip((centres - GUTTER) / (size - 2 * GUTTER), 0, 1)

        def interpolation(at: Array, count: int) -> Array:
            return np.maximum(0, 1 - abs(at[:, None] * (count - 1) - np.arange(count)))

        rings, segments, _ = part.points.shape
        u, v = texel_centres(width), texel_centres(height)
        self.u, self.ring = np.meshgrid(u, v * (rings - 1))
        self.x, self.y, self.z = (
            interpolation(v, rings) @ part.points[..., axis] @ interpolation(u, segments).T
            for axis in range(3))
        self.colour = np.zeros(self.u.shape + (3,))

    def fill(self, colour: ArrayLike, coverage: ArrayLike = 1) -> None:
        alpha = np.clip(np.asarray(coverage, dtype=float), 0, 1)[..., None]
        self.colour += (np.asarray(colour) - self.colour) * alpha

    def distance(self, x: float, z: float, aspect: float = 1) -> Array:
        """Distance from a point as seen from the front."""
        return np.asarray(np.hypot((self.x - x) / aspect, self.z - z))


def _clay(c: Canvas) -> None:
    c.fill(CLAY)
    c.fill(DARK_CLAY, 0.07 + 0.07 * np.sin(c.z * 210 + 2 * np.sin(c.x * 14 + c.y * 9)))


def _body(c: Canvas) -> None:
    _clay(c)
    c.fill(DARK_CLAY, (0.3 - c.z) / 0.16)
    c.fill(CREAM, abs(c.ring - 2.7) < 0.42)
    c.fill(GLAZE, abs(c.ring - 2.7) < 0.18)
    c.fill(SOOT, (c.y < 0) * 0.5 * (1 - (c.distance(0, DOOR_HEIGHT + 0.01) - 0.1) / 0.04))
    for height in 0.32, 0.355, 0.39:
        vent = np.hypot(np.maximum(abs(c.x) - 0.06, 0), c.z - height)
        c.fill(SOOT, (c.y > 0) & (vent < 0.009))
    drip_line = 0.498 - 0.032 * abs(np.cos(c.u * 10 * np.pi))
    c.fill(CREAM, c.z > drip_line - 0.007)
    c.fill(GLAZE, c.z > drip_line)
    c.fill(BRASS, c.ring > 8)


def _head(c: Canvas) -> None:
    _clay(c)
    front = c.y < 0
    face = (abs(c.x / 0.166) ** 2.8 + abs((c.z - 0.694) / 0.1) ** 2.8) ** (1 / 2.8)
    c.fill(DARK_CLAY, front & (face < 1.04))
    c.fill(CREAM, front & (face < 1))
    for side in -1, 1:
        c.fill((246, 136, 112), front * (0.024 - c.distance(side * 0.118, 0.639, 1.3)) / 0.012)
    smile = front & (c.distance(0, 0.647, 1.15) < 0.033) & (c.z < 0.64 + 4 * c.x ** 2)
    c.fill(SOOT, smile)
    c.fill((246, 118, 64), smile & (c.distance(0, 0.611, 1.3) < 0.016))


def _eye(c: Canvas) -> None:
    side = float(np.sign(c.x.mean()))
    x, z = side * (EYE[0] + 0.002), EYE[2] + 0.006
    c.fill(WHITE)
    c.fill(SOOT, c.distance(x, z, 0.9) < 0.048)
    c.fill((226, 128, 36), (c.distance(x, z, 0.9) < 0.044) * (z + 0.016 - c.z) / 0.045)
    c.fill(SOOT, c.distance(x, z + 0.003, 0.9) < 0.034)
    c.fill(WHITE, c.distance(x - 0.013, z + 0.018) < 0.014)
    c.fill(WHITE, c.distance(x + 0.014, z - 0.014) < 0.0055)
    c.fill(SOOT, c.ring < 1.15)


def _fire(c: Canvas) -> None:
    height = c.z - DOOR_HEIGHT
    tongues = 0.035 * np.cos(c.x * 100 + height * 14) - 5 * c.x ** 2
    c.fill((96, 18, 12))
    c.fill((226, 62, 14), (0.1 - height) / 0.12)
    for colour, top in ((255, 136, 24), 0.035), ((255, 208, 66), -0.005), ((255, 248, 200), -0.05):
        c.fill(colour, (top + tongues - height) / 0.008)


def _frame(c: Canvas) -> None:
    c.fill(IRON)
    c.fill((255, 140, 40), (c.ring - 2.1) * 1.2)
    c.fill(BRASS, np.hypot((c.u * 8 % 1 - 0.5) * 0.085, (c.ring - 1.5) * 0.018) < 0.006)


def _chimney(c: Canvas) -> None:
    c.fill(GLAZE)
    stack = (c.ring > 3) & (c.ring < 4)
    course = (c.ring - 3) * 3
    brick = c.u * 6 + 0.5 * np.floor(course)
    c.fill((180, 74, 54), stack)
    c.fill(CLAY, stack * (0.5 + 0.5 * np.sin(np.floor(brick) % 6 * 4 + np.floor(course) * 2)))
    c.fill(CREAM, stack & ((course % 1 < 0.16) | (brick % 1 < 0.08)))
    c.fill(IRON, c.ring >= 4)
    c.fill((255, 140, 40), (c.ring - 7) * 3)


def _banded(*bands: tuple[float, ArrayLike]) -> Callable[[Canvas], None]:
    """A painter of (first ring, colour) bands."""
    def paint(c: Canvas) -> None:
        for first_ring, colour in bands:
            c.fill(colour, c.ring >= first_ring)
    return paint


def _hose(c: Canvas) -> None:
    c.fill(IRON)
    c.fill((118, 110, 116), np.sin(c.ring / c.ring.max() * 14 * np.pi))


class Patch(NamedTuple):
    left: int
    bottom: int
    width: int
    height: int
    painter: Callable[[Canvas], None]

    def uv(self, u: float, v: float) -> tuple[float, float]:
        return ((self.left + GUTTER + u * (self.width - 2 * GUTTER)) / ATLAS_SIZE,
                (self.bottom + GUTTER + v * (self.height - 2 * GUTTER)) / ATLAS_SIZE)


PATCHES = {
    "head": Patch(0, 168, 256, 88, _head),
    "body": Patch(0, 96, 256, 72, _body),
    "eye_L": Patch(0, 48, 80, 48, _eye),
    "eye_R": Patch(0, 0, 80, 48, _eye),
    "chimney": Patch(80, 0, 64, 96, _chimney),
    "fire": Patch(144, 64, 112, 32, _fire),
    "frame": Patch(144, 48, 112, 16, _frame),
    "hose": Patch(144, 0, 16, 48, _hose),
    "mitten": Patch(160, 0, 16, 48, _banded((0, CREAM), (3, CLAY))),
    "boot": Patch(176, 0, 16, 48, _banded((0, IRON), (1.9, GLAZE), (4, CREAM))),
    "ear": Patch(192, 0, 16, 48, _banded((0, GLAZE), (2, BRASS))),
    "smoke": Patch(208, 0, 16, 48, _banded((0, (242, 236, 230)))),
    "clay": Patch(224, 0, 16, 24, _banded((0, CLAY))),
    "glaze": Patch(224, 24, 16, 24, _banded((0, GLAZE))),
    "iron": Patch(240, 0, 16, 24, _banded((0, SOOT))),
    "brass": Patch(240, 24, 16, 24, _banded((0, BRASS))),
}


def paint_atlas(parts: Sequence[Part]) -> NDArray[np.uint8]:
    """Return RGB rows, top first."""
    atlas = np.zeros((ATLAS_SIZE, ATLAS_SIZE, 3))
    for name, (left, bottom, width, height, painter) in PATCHES.items():
        canvas = Canvas(next(part for part in parts if part.patch == name), width, height)
        painter(canvas)
        samples = canvas.colour.reshape(height, SUPERSAMPLING, width, SUPERSAMPLING, 3)
        atlas[bottom:bottom + height, left:left + width] = samples.mean(axis=(1, 3))
    return np.asarray(np.rint(atlas[::-1]), dtype=np.uint8)
