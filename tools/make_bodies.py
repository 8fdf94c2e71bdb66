"""Build the example bodies, which differ in proportions, names and rest pose, and a BVH clip.

python3 tools/make_bodies.py examples/bodies
"""

import base64
import json
import struct
import sys
from math import acos, asin, cos, degrees, pi, radians, sin, tau
from pathlib import Path
from typing import Any, NamedTuple

Point = tuple[float, float, float]


class Body(NamedTuple):
    names: str  # Hips, spine and head; then upper arm to hand, and thigh to toes. # is the side.
    sides: tuple[str, str]
    leg: float
    torso: float
    arm: float
    width: float  # Half of the shoulders'.
    girth: float
    head: float
    arms_down: float  # Degrees
    colour: Point


BODIES = {
    "stilts": Body(
        "Hips Spine Head #Arm #ForeArm #Hand #UpLeg #Leg #Foot #ToeBase",
        ("Left", "Right"),
        1.15,
        0.5,
        0.7,
        0.15,
        0.035,
        0.1,
        0,
        (0.1, 0.45, 0.5),
    ),
    "brute": Body(
        "pelvis spine_01 head upperarm_# lowerarm_# hand_# thigh_# calf_# foot_# ball_#",
        ("l", "r"),
        0.6,
        0.7,
        0.85,
        0.42,
        0.115,
        0.12,
        45,
        (0.55, 0.12, 0.08),
    ),
    "sprout": Body("", ("", ""), 0.36, 0.3, 0.34, 0.16, 0.05, 0.19, 75, (0.35, 0.55, 0.08)),
}

BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


class Model:
    """Joints, with a box for each bone."""

    def __init__(self, body: Body) -> None:
        self.names = body.names.split()
        self.nodes: list[dict[str, Any]] = []
        self.places: list[Point] = []
        self.corners: list[tuple[Point, int]] = []

    def joint(self, role: int, side: str, parent: int, at: Point) -> int:
        index = len(self.nodes)
        origin = self.places[parent] if parent >= 0 else (0, 0, 0)
        self.nodes.append(
            {
                "name": self.names[role].replace("#", side) if self.names else f"joint{index}",
                "translation": [round(a - b, 4) for a, b in zip(at, origin)],
            }
        )
        self.places.append(at)
        if parent >= 0:
            self.nodes[parent].setdefault("children", []).append(index)
        return index

    def box(self, joint: int, centre: Point, half: Point, roll: float = 0) -> None:
        for x, y, z in (
            (i * half[0], j * half[1], k * half[2])
            for i in (-1, 1)
            for j in (-1, 1)
            for k in (-1, 1)
        ):
            self.corners.append(
                (
                    (
                        centre[0] + x * cos(roll) - y * sin(roll),
                        centre[1] + x * sin(roll) + y * cos(roll),
                        centre[2] + z,
                    ),
                    joint,
                )
            )


def add_arm(model: Model, body: Body, sign: int, side: str, parent: int, height: float) -> None:
    drop = radians(body.arms_down)

    def along(share: float) -> Point:
        return (
            sign * (body.width + share * body.arm * cos(drop)),
            height - share * body.arm * sin(drop),
            0,
        )

    for role, (start, end, girth) in enumerate([(0, 0.5, 1), (0.5, 1, 0.85), (1, 1.2, 1.15)], 3):
        parent = model.joint(role, side, parent, along(start))
        half = (
            (end - start) * body.arm / 2,
            girth * body.girth * (0.6 if role == 5 else 0.85),
            girth * body.girth,
        )
        model.box(parent, along((start + end) / 2), half, -sign * drop)


def add_leg(model: Model, body: Body, sign: int, side: str, parent: int, ankle: float) -> None:
    x, girth = sign * 0.55 * body.width, 1.1 * body.girth
    for role, top in enumerate([1, 0.5], 6):
        parent = model.joint(role, side, parent, (x, ankle + top * body.leg, 0))
        model.box(parent, (x, ankle + (top - 0.25) * body.leg, 0), (girth, body.leg / 4, girth))
        girth *= 0.85
    length = 0.05 + 0.15 * body.leg
    parent = model.joint(8, side, parent, (x, ankle, 0))
    model.box(
        parent, (x, ankle / 2, (length - girth) / 2), (1.3 * girth, ankle / 2, (length + girth) / 2)
    )
    parent = model.joint(9, side, parent, (x, ankle / 3, length))
    model.box(parent, (x, ankle / 3, length + 0.025), (1.3 * girth, ankle / 3, 0.025))


def build(body: Body) -> Model:
    model, ankle = Model(body), 0.06
    base, depth = ankle + body.leg, 0.55 * body.width
    hips = model.joint(0, "", -1, (0, base, 0))
    model.box(
        hips, (0, base + 0.15 * body.torso, 0), (0.72 * body.width, 0.2 * body.torso, 0.85 * depth)
    )
    spine = model.joint(1, "", hips, (0, base + 0.35 * body.torso, 0))
    model.box(spine, (0, base + 0.68 * body.torso, 0), (0.9 * body.width, 0.34 * body.torso, depth))
    head = model.joint(2, "", spine, (0, base + 1.05 * body.torso, 0))
    model.box(head, (0, base + 1.05 * body.torso + body.head, 0), (body.head, body.head, body.head))
    model.box(
        head,
        (0, base + 1.05 * body.torso + 0.8 * body.head, 1.2 * body.head),
        (0.2 * body.head, 0.2 * body.head, 0.25 * body.head),
    )
    for sign, side in zip((1, -1), body.sides):
        add_arm(model, body, sign, side, spine, base + 0.9 * body.torso)
        add_leg(model, body, sign, side, hips, ankle)
    return model


def to_gltf(model: Model, colour: Point) -> dict[str, Any]:
    count, joints = len(model.corners), len(model.nodes)
    indices = [
        first + face[i]
        for first in range(0, count, 8)
        for face in BOX_FACES
        for i in (0, 1, 2, 0, 2, 3)
    ]
    positions = [[round(value, 4) for value in point] for point, _ in model.corners]
    parts = [
        b"".join(struct.pack("<3f", *point) for point in positions),
        b"".join(bytes([joint, 0, 0, 0]) for _, joint in model.corners),
        bytes([255, 0, 0, 0]) * count,
        bytes(indices),
        b"".join(
            struct.pack("<16f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1)
            for x, y, z in model.places
        ),
    ]
    accessors: list[dict[str, Any]] = [
        {
            "componentType": 5126,
            "count": count,
            "type": "VEC3",
            "min": [min(axis) for axis in zip(*positions)],
            "max": [max(axis) for axis in zip(*positions)],
        },
        {"componentType": 5121, "count": count, "type": "VEC4"},
        {"componentType": 5121, "count": count, "type": "VEC4", "normalized": True},
        {"componentType": 5121, "count": len(indices), "type": "SCALAR"},
        {"componentType": 5126, "count": joints, "type": "MAT4"},
    ]
    data = b"".join(parts)
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, joints]}],
        "nodes": [*model.nodes, {"name": "body", "mesh": 0, "skin": 0}],
        "skins": [{"joints": list(range(joints)), "inverseBindMatrices": 4}],
        "meshes": [
            {
                "primitives": [
                    {
                        "attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2},
                        "indices": 3,
                        "material": 0,
                    }
                ]
            }
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": [*colour, 1], "metallicFactor": 0}}
        ],
        "accessors": [{"bufferView": i, **accessor} for i, accessor in enumerate(accessors)],
        "bufferViews": [
            {"buffer": 0, "byteOffset": sum(map(len, parts[:i])), "byteLength": len(part)}
            for i, part in enumerate(parts)
        ],
        "buffers": [
            {
                "byteLength": len(data),
                "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode(),
            }
        ],
    }


def dance_frame(phase: float) -> list[float]:
    """The hips dip and sway over planted feet while the arms wave. Lengths are in centimetres."""
    sway, beat = sin(tau * phase), (1 - cos(2 * tau * phase)) / 2
    x, drop = 9 * sway, 78 - 16 * beat
    reach = (x * x + drop * drop) ** 0.5
    lean, knee = -degrees(asin(x / reach)), degrees(acos(reach / 84))
    values = [
        x,
        8 + drop,
        0,
        0,
        0,
        0,
        10 * sway,
        6 + 12 * beat,
        22 * sway,
        -8 * sway,
        -10 * beat,
        14 * sway,
    ]
    for sign in (1, -1):
        lift = sin(tau * phase + (0 if sign > 0 else pi))
        values += [
            sign * (-8 + 52 * lift),
            -50 - 35 * lift,
            0,
            0,
            0,
            -sign * (55 + 25 * beat),
            0,
            0,
            0,
        ]
    return values + [lean, -knee, 0, 0, 2 * knee, 0, -lean * cos(radians(knee)), -knee, 0] * 2


def to_bvh(frames: int) -> str:
    def chain(joints: list[tuple[str, str]], end: str) -> str:
        opened = "".join(
            f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            for name, offset in joints
        )
        return f"{opened}End Site\n{{\nOFFSET {end}\n}}\n" + "}\n" * len(joints)

    sides = (("l", ""), ("r", "-"))
    arms = [
        chain(
            [
                (f"{s}Shldr", f"{m}18 34 0"),
                (f"{s}ForeArm", f"{m}28 0 0"),
                (f"{s}Hand", f"{m}26 0 0"),
            ],
            f"{m}10 0 0",
        )
        for s, m in sides
    ]
    legs = [
        chain(
            [(f"{s}Thigh", f"{m}9 0 0"), (f"{s}Shin", "0 -42 0"), (f"{s}Foot", "0 -42 0")],
            "0 -8 16",
        )
        for s, m in sides
    ]
    rows = [
        " ".join(f"{round(value, 2) + 0:g}" for value in dance_frame(i / frames))
        for i in range(frames + 1)
    ]
    return (
        "HIERARCHY\nROOT hip\n{\nOFFSET 0 92 0\n"
        "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
        "JOINT chest\n{\nOFFSET 0 16 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
        + chain([("head", "0 44 0")], "0 20 0")
        + "".join(arms)
        + "}\n"
        + "".join(legs)
        + "}\n"
        + f"MOTION\nFrames: {len(rows)}\nFrame Time: 0.05\n"
        + "\n".join(rows)
        + "\n"
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    for name, body in BODIES.items():
        (directory / f"{name}.gltf").write_text(
            json.dumps(to_gltf(build(body), body.colour)) + "\n"
        )
    (directory / "dance.bvh").write_text(to_bvh(32))


if __name__ == "__main__":
    main()
