"""The geometry: every part is a grid of rings, so it unwraps onto one rectangle of the atlas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .skeleton import ANKLE, CHIMNEY_BASE, CHIMNEY_TOP, ELBOW, EYE, HIP, KNEE, SHOULDER, WRIST

Array = NDArray[np.float64]
Profile = Sequence[tuple[float, float]]  # (radius, height) pairs, bottom first

BODY_PROFILE = [(0, 0.145), (0.11, 0.153), (0.19, 0.19), (0.236, 0.25), (0.25, 0.315),
                (0.241, 0.38), (0.212, 0.445), (0.17, 0.5), (0.126, 0.538), (0.142, 0.556),
                (0.128, 0.576), (0, 0.58)]
BODY_DEPTH = 0.92
DOOR_HEIGHT = 0.335


@dataclass(frozen=True)
class Part:
    patch: str  # Its rectangle in the atlas; parts may share one.
    points: Array  # [ring, segment, xyz]; the last segment repeats the first.
    weights: dict[str, Array]  # For each joint, one weight a ring.


def _rigid(patch: str, points: Array, joint: str) -> Part:
    return Part(patch, points, {joint: np.ones(len(points))})


def _bendy(patch: str, points: Array, joints: tuple[str, str], second: ArrayLike) -> Part:
    weights: Array = np.asarray(second, dtype=float)
    return Part(patch, points, {joints[0]: 1.0 - weights, joints[1]: weights})


def _mirrored(part: Part) -> Part:
    return replace(part, points=part.points[:, ::-1] * (-1, 1, 1),
                   weights={joint.replace("_L", "_R"): w for joint, w in part.weights.items()})


def _lathe(profile: Profile, segments: int, front_bias: float = 0) -> Array:
    """Revolve about Z with the seam at the back; front_bias crowds detail towards the front."""
    angle = np.linspace(-np.pi, np.pi, segments + 1)
    angle -= front_bias * np.sin(angle)
    return np.array([[(radius * np.sin(a), -radius * np.cos(a), height) for a in angle]
                     for radius, height in profile])


def _ball(radii: ArrayLike, segments: int, bands: int) -> Array:
    profile = [(np.sin(a), -np.cos(a)) for a in np.linspace(0, np.pi, bands + 1)]
    return np.asarray(_lathe(profile, segments) * np.asarray(radii))


def _placed(points: Array, origin: ArrayLike, axis: ArrayLike = (0, 0, 1)) -> Array:
    """Turn Z onto the axis by the shortest arc, then move to the origin."""
    direction = np.asarray(axis) / np.linalg.norm(np.asarray(axis))
    x, y, z = direction
    cross = np.array([[0, 0, x], [0, 0, y], [-x, -y, 0]])
    rotation = np.eye(3) + cross + cross @ cross / (1 + z)
    return np.asarray(points @ rotation.T + np.asarray(origin))


def _tube(path: ArrayLike, radius: float, segments: int) -> Array:
    centres = np.asarray(path)
    circle = _lathe([(radius, 0)], segments)[0]
    return np.array([_placed(circle, centre, tangent)
                     for centre, tangent in zip(centres, np.gradient(centres, axis=0))])


def _onto_belly(points: Array) -> Array:
    """Wrap points drawn flat around the door's centre onto the belly; -Y stands proud of it."""
    x, y, z = points[..., 0], points[..., 1], points[..., 2] + DOOR_HEIGHT
    radii, heights = zip(*BODY_PROFILE)
    surface = -BODY_DEPTH * np.sqrt(np.interp(z, heights, radii) ** 2 - x ** 2)
    return np.stack([x, surface + y, z], axis=-1)


def _arch(profile: Profile) -> Array:
    """A forward-facing lathe with its lower half squared off, like the mouth of a kiln."""
    points = _placed(_lathe(profile, 16), (0, 0, 0), (0, -1, 0))
    x, z = points[..., 0], points[..., 2]
    squaring = (np.hypot(x, z) + 1e-9) / ((x ** 4 + z ** 4) ** 0.25 + 1e-9)
    points[..., 0], points[..., 2] = (np.where(z < 0, x * squaring, x),
                                      np.where(z < 0, z * squaring * 0.8, z))
    return points


def _torso() -> list[Part]:
    body = _lathe(BODY_PROFILE, 24, front_bias=0.15) * (1, BODY_DEPTH, 1)
    frame = _arch([(0.122, -0.008), (0.117, 0.016), (0.1, 0.021), (0.089, 0.0)])
    fire = _arch([(0.094, 0.003), (0.05, 0.004), (0, 0.004)])
    parts = [
        _bendy("body", body, ("hips", "chest"), np.interp(body[:, 0, 2], (0.44, 0.54), (0, 1))),
        _rigid("frame", _onto_belly(frame), "hips"),
        _rigid("fire", _onto_belly(fire), "hips"),
        _rigid("brass", _onto_belly(_ball((0.017,) * 3, 6, 4) + (0.108, -0.028, -0.005)), "hips"),
    ]
    for x in -0.031, 0.031:
        bar = _tube([(x, -0.009, z) for z in np.linspace(-0.078, 0.092, 4)], 0.0065, 4)
        parts.append(_rigid("iron", _onto_belly(bar), "hips"))
    return parts


def _head() -> list[Part]:
    skull = [(0, 0.562), (0.11, 0.57), (0.168, 0.594), (0.196, 0.632), (0.203, 0.675),
             (0.195, 0.72), (0.171, 0.764), (0.128, 0.801), (0.07, 0.823), (0, 0.83)]
    chimney = [(0.07, -0.015), (0.108, -0.008), (0.108, 0.012), (0.066, 0.024), (0.058, 0.112),
               (0.077, 0.118), (0.077, 0.152), (0.05, 0.156), (0, 0.11)]
    lean = np.subtract(CHIMNEY_TOP, CHIMNEY_BASE)
    parts = [_rigid("head", _lathe(skull, 24, front_bias=0.35) * (1, 0.84, 1), "head"),
             _rigid("chimney", _placed(_lathe(chimney, 12), CHIMNEY_BASE, lean), "chimney")]
    for radius, offset in ((0.024, (0, 0, 0.012)), (0.036, (0.022, 0.008, 0.064)),
                           (0.026, (0.06, 0.008, 0.056))):
        puff = _ball((radius * 1.12, radius, radius * 0.9), 8, 5)
        parts.append(_rigid("smoke", _placed(puff, np.add(CHIMNEY_TOP, offset)), "smoke"))
    return parts


def _left_face() -> list[Part]:
    lens = _lathe([(0.056, -0.014), (0.055, 0.005), (0.042, 0.017), (0.023, 0.024), (0, 0.026)], 16)
    ear = _lathe([(0.045, -0.015), (0.043, 0.016), (0.026, 0.026), (0, 0.03)], 10)
    return [_rigid("eye_L", _placed(lens * (1, 1.1, 1), EYE, (0.35, -1, 0.25)), "eye_L"),
            _rigid("ear", _placed(ear, (0.195, 0, 0.685), (1, 0, 0.1)), "head")]


def _left_arm() -> list[Part]:
    shoulder, elbow, wrist = np.array([SHOULDER, ELBOW, WRIST])
    path = [shoulder, elbow + 0.35 * (shoulder - elbow), elbow, elbow + 0.4 * (wrist - elbow),
            wrist]
    mitten = _lathe([(0, -0.018), (0.043, -0.016), (0.046, 0.004), (0.04, 0.012), (0.053, 0.04),
                     (0.05, 0.07), (0.03, 0.094), (0, 0.101)], 10)
    thumb = _placed(_ball((0.019, 0.019, 0.032), 6, 4), wrist + (0.002, -0.056, -0.014),
                    (0, -1, -0.2))
    return [
        _rigid("glaze", _placed(_ball((0.053,) * 3, 10, 5), shoulder, elbow - shoulder),
               "upper_arm_L"),
        _bendy("hose", _tube(path[::-1], 0.03, 8), ("upper_arm_L", "forearm_L"),
               (1, 0.9, 0.5, 0.1, 0)),
        _rigid("mitten", _placed(mitten, wrist, wrist - elbow), "forearm_L"),
        _rigid("clay", thumb, "forearm_L"),
    ]


def _left_leg() -> list[Part]:
    leg = Part("hose", _tube([ANKLE, KNEE, HIP], 0.039, 8),
               {"shin_L": np.array([1, 0.5, 0]), "thigh_L": np.array([0, 0.5, 1])})
    boot = _lathe([(0, 0), (0.07, 0), (0.076, 0.02), (0.071, 0.05), (0.051, 0.078),
                   (0.056, 0.098), (0, 0.104)], 12)
    toe_stretch = np.interp(boot[..., 2], (0.03, 0.085), (0.65, 0))
    boot[..., 1] += np.minimum(boot[..., 1], 0) * toe_stretch
    boot[..., 1] -= np.interp(boot[..., 2], (0.05, 0.1), (0, 0.009))
    boot[..., 0] -= 0.15 * boot[..., 1]
    # The cuff leans with the shin, which would otherwise cut through it.
    return [leg, _bendy("boot", _placed(boot, (ANKLE[0], 0, 0)), ("foot_L", "shin_L"),
                        (0, 0, 0, 0, 0.6, 1, 1))]


def build_parts() -> list[Part]:
    left = _left_face() + _left_arm() + _left_leg()
    right = [_mirrored(part) for part in left]
    # Each eye has its own patch so that both highlights face the same light.
    right = [replace(part, patch=part.patch.replace("_L", "_R")) for part in right]
    return _torso() + _head() + left + right
