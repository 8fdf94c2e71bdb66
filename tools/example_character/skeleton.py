"""The joints in their rest pose. The character's left is +X."""

from typing import NamedTuple, Optional

Point = tuple[float, float, float]


class Joint(NamedTuple):
    parent: Optional[str]
    head: Point
    tail: Point


SIDES = {"L": 1, "R": -1}

EYE = (0.079, -0.146, 0.712)
SHOULDER = (0.185, 0.0, 0.485)
ELBOW = (0.278, 0.005, 0.425)
WRIST = (0.325, -0.025, 0.355)
HIP = (0.11, 0.0, 0.225)
KNEE = (0.11, -0.022, 0.145)
ANKLE = (0.11, 0.0, 0.065)
CHIMNEY_BASE = (0.03, 0.01, 0.812)
CHIMNEY_TOP = (0.062, 0.025, 0.965)


def _upright(parent: str, head: Point) -> Joint:
    return Joint(parent, head, (head[0], head[1], head[2] + 0.08))


def _on_side(point: Point, side: str) -> Point:
    return (point[0] * SIDES[side], point[1], point[2])


def _build_joints() -> dict[str, Joint]:
    joints = {
        # Neither root nor chimney points at its child: Blender's FBX importer would
        # connect the two and then ignore the child's translation keys.
        "root": Joint(None, (0, 0, 0), (0, 0.2, 0)),
        "hips": _upright("root", (0, 0, 0.24)),
        "chest": _upright("hips", (0, 0, 0.42)),
        "head": _upright("chest", (0, 0, 0.58)),
        "chimney": _upright("head", CHIMNEY_BASE),
        "smoke": _upright("chimney", CHIMNEY_TOP),
    }
    for side in SIDES:
        eye, shoulder, elbow, wrist, hip, knee, ankle = (
            _on_side(point, side) for point in (EYE, SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE))
        joints |= {
            f"eye_{side}": _upright("head", eye),
            f"upper_arm_{side}": Joint("chest", shoulder, elbow),
            f"forearm_{side}": Joint(f"upper_arm_{side}", elbow, wrist),
            f"thigh_{side}": Joint("hips", hip, knee),
            f"shin_{side}": Joint(f"thigh_{side}", knee, ankle),
            f"foot_{side}": Joint(f"shin_{side}", ankle, (ankle[0], -0.1, ankle[2])),
        }
    return joints


JOINTS = _build_joints()  # Parents come before their children.
