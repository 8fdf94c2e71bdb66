"""The animation. A clip is a periodic function from phase (0 to 1) to a pose, so it loops."""

from collections.abc import Callable
from math import acos, cos, pi, radians, sin, tau
from typing import NamedTuple

from bpy.types import Object
from mathutils import Euler, Matrix, Vector

from .skeleton import JOINTS, SIDES, Point

FRAMES_PER_SECOND = 24


class Move(NamedTuple):
    """A change from rest, about the joint's head and along the character's axes.

    Relative to the parent joint, except for the feet, which move relative to the ground.
    """

    turn: Point = (0, 0, 0)  # Degrees
    shift: Point = (0, 0, 0)
    scale: Point = (1, 1, 1)


Pose = dict[str, Move]


class Clip(NamedTuple):
    name: str
    frames: int  # The key after the last frame repeats the first.
    pose_at: Callable[[float], Pose]


def _swing(phase: float, cycles: int = 1, lag: float = 0) -> float:
    return sin(tau * (phase * cycles - lag))


def _blink(phase: float, at: float, half_length: float) -> Pose:
    closed = min(1, max(0, 1.3 * (1 - abs(phase - at) / half_length)))
    # Coming forward keeps the flattened eye clear of the curved face.
    return {f"eye_{side}": Move(scale=(1, 1, 1 - 0.9 * closed), shift=(0, -0.004 * closed, 0))
            for side in SIDES}


def _puff(phase: float, cycles: int) -> Pose:
    size = 1 + 0.2 * _swing(phase, cycles)
    return {"smoke": Move(turn=(0, 14 * _swing(phase, lag=0.3), 0), scale=(size, size, size),
                          shift=(0, 0, 0.008 * _swing(phase, cycles)))}


def _idle(phase: float) -> Pose:
    pose = {
        "hips": Move(turn=(0, 1.5 * _swing(phase), 0),
                     shift=(0.005 * _swing(phase), 0, -0.005 + 0.005 * _swing(phase, 2))),
        "chest": Move(turn=(1.5 * _swing(phase, 2, 0.1), 0, 0)),
        "head": Move(turn=(1.5 * _swing(phase, 2, 0.2), 4 * _swing(phase, lag=0.1),
                           9 * _swing(phase))),
        "chimney": Move(turn=(0, 3 * _swing(phase, lag=0.25), 0)),
    }
    for side, sign in SIDES.items():
        pose[f"upper_arm_{side}"] = Move(turn=(0, sign * (4 + 4 * _swing(phase, 2, 0.15)), 0))
        pose[f"forearm_{side}"] = Move(turn=(-6 + 5 * _swing(phase, 2, 0.3), 0, 0))
    return pose | _blink(phase, 0.625, 0.06) | _puff(phase, 2)


def _step(phase: float) -> Move:
    """Slide back at constant speed for half the cycle, then arc forward."""
    reach = 0.06
    if phase < 0.5:
        return Move(shift=(0, reach * (4 * phase - 1), 0))
    arc = (phase - 0.5) * 2 * pi
    return Move(turn=(20 * sin(2 * arc) * sin(arc), 0, 0),
                shift=(0, reach * cos(arc), 0.048 * sin(arc)))


def _walk(phase: float) -> Pose:
    pose = {
        "hips": Move(turn=(3, 5 * _swing(phase), -6 * cos(tau * phase)),
                     shift=(0.014 * _swing(phase), 0, -0.014 + 0.008 * _swing(phase, 2, 0.25))),
        "chest": Move(turn=(0, 0, 9 * cos(tau * phase))),
        "head": Move(turn=(-4 + 2.5 * _swing(phase, 2, 0.4), -4 * _swing(phase, lag=-0.1), 0)),
        "chimney": Move(turn=(4 * _swing(phase, 2, 0.55), 5 * _swing(phase, lag=0.2), 0)),
    }
    for side, sign in SIDES.items():
        arm_back = sign * cos(tau * phase)
        pose[f"foot_{side}"] = _step((phase + (0 if side == "L" else 0.5)) % 1)
        pose[f"upper_arm_{side}"] = Move(turn=(26 * arm_back, 0, 14 * sign * arm_back))
        pose[f"forearm_{side}"] = Move(turn=(-20 + 16 * sign * cos(tau * (phase - 0.1)), 0, 0))
    return pose | _puff(phase, 2)


def _wave(phase: float) -> Pose:
    return {
        "hips": Move(turn=(0, 4 + 1.5 * _swing(phase, 3, 0.1), 0),
                     shift=(0.01, 0, -0.012 + 0.005 * _swing(phase, 3))),
        "chest": Move(turn=(-2, 4, 4)),
        "head": Move(turn=(0, 2 + 3 * _swing(phase), -6)),
        "chimney": Move(turn=(0, 4 * _swing(phase, 3, 0.3), 0)),
        "upper_arm_R": Move(turn=(0, 54 + 8 * _swing(phase, 3), 20)),
        "forearm_R": Move(turn=(0, 44 + 23 * _swing(phase, 3, 0.12), 0)),
        "upper_arm_L": Move(turn=(0, -4 + 3 * _swing(phase, 3, 0.2), 0)),
        "forearm_L": Move(turn=(-12, 0, 0)),
    } | _blink(phase, 0.75, 0.06) | _puff(phase, 3)


CLIPS = [Clip("idle", 48, _idle), Clip("walk", 24, _walk), Clip("wave", 48, _wave)]


def _deformation(joint: str, move: Move) -> Matrix:
    head = Vector(JOINTS[joint].head)
    turn = Euler([radians(angle) for angle in move.turn])
    return Matrix.LocRotScale(head + Vector(move.shift), turn, move.scale) \
        @ Matrix.Translation(-head)


def _aimed(joint: str, parent: Matrix, target: Vector) -> Matrix:
    """The deformation that follows the parent's and points the joint's tail at the target."""
    head, tail = parent @ Vector(JOINTS[joint].head), parent @ Vector(JOINTS[joint].tail)
    turn = (tail - head).rotation_difference(target - head).to_matrix().to_4x4()
    return Matrix.Translation(head) @ turn @ Matrix.Translation(-head) @ parent


def _solve_leg(side: str, hips: Matrix, step: Move) -> dict[str, Matrix]:
    """Two-bone IK, so that a planted foot stays put under the swaying body."""
    thigh, shin, foot = (f"{name}_{side}" for name in ("thigh", "shin", "foot"))
    foot_deformation = _deformation(foot, step)
    hip, ankle = hips @ Vector(JOINTS[thigh].head), foot_deformation @ Vector(JOINTS[foot].head)
    bone_length = (Vector(JOINTS[thigh].tail) - Vector(JOINTS[thigh].head)).length
    # Thigh and shin are equally long, so the knee lies in front of their midpoint.
    bend = acos(min(1, (ankle - hip).length / (2 * bone_length)))
    forward = Vector((1, 0, 0)).cross(hip - ankle).normalized()
    knee = (hip + ankle) / 2 + forward * bone_length * sin(bend)
    thigh_deformation = _aimed(thigh, hips, knee)
    return {thigh: thigh_deformation, shin: _aimed(shin, thigh_deformation, ankle),
            foot: foot_deformation}


def key_clip(armature: Object, clip: Clip, first_frame: int) -> None:
    """Key every joint on every frame into the armature's current action."""
    for frame in range(clip.frames + 1):
        pose = clip.pose_at(frame % clip.frames / clip.frames)
        local = {name: _deformation(name, pose.get(name, Move())) for name in JOINTS}
        for side in SIDES:
            leg = _solve_leg(side, local["hips"], pose.get(f"foot_{side}", Move()))
            parent = local["hips"]
            for name, deformation in leg.items():
                local[name], parent = parent.inverted() @ deformation, deformation
        for bone in armature.pose.bones:
            rest = bone.bone.matrix_local
            bone.matrix_basis = rest.inverted() @ local[bone.name] @ rest
            for channel in "location", "rotation_quaternion", "scale":
                bone.keyframe_insert(channel, frame=first_frame + frame, group=bone.name)
