"""Assemble the parts and joints into a skinned Blender mesh."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import bmesh
import bpy
from bpy.types import Image, Material, Object

from .paint import PATCHES
from .shape import Part
from .skeleton import JOINTS


def _add_object(name: str, data: object) -> Object:
    added = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(added)
    return added


def _build_armature() -> Object:
    armature = _add_object("ember_rig", bpy.data.armatures.new("ember_rig"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, joint in JOINTS.items():
        bone = bones.new(name)
        bone.head, bone.tail = joint.head, joint.tail
        bone.parent = bones[joint.parent] if joint.parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _build_material(name: str, image: Image, glow: tuple[float, float, float]) -> Material:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    material.node_tree.links.new(texture.outputs["Color"], inputs["Base Color"])
    inputs["Roughness"].default_value = 0.6
    inputs["Specular"].default_value = 0.25
    inputs["Emission"].default_value = (*glow, 1)
    return material


def _add_part(mesh: bmesh.types.BMesh, part: Part) -> None:
    weights, uvs = mesh.verts.layers.deform.active, mesh.loops.layers.uv.active
    rings, columns, _ = part.points.shape
    grid = []
    for ring, points in enumerate(part.points):
        is_pole = abs(points - points[0]).max() < 1e-6
        vertices = [mesh.verts.new(point) for point in points[:1 if is_pole else -1]]
        for vertex, (joint, ring_weights) in product(vertices, part.weights.items()):
            if ring_weights[ring] > 0:
                vertex[weights][list(JOINTS).index(joint)] = ring_weights[ring]
        grid.append([vertices[column % len(vertices)] for column in range(columns)])

    for ring, column in product(range(rings - 1), range(columns - 1)):
        quad = [(ring, column), (ring, column + 1), (ring + 1, column + 1), (ring + 1, column)]
        # Mirrored diagonals keep the face symmetrical.
        if column < columns // 2:
            quad = quad[1:] + quad[:1]
        for corners in quad[:3], quad[2:] + quad[:1]:
            vertices = [grid[r][c] for r, c in corners]
            if len(set(vertices)) < 3:
                continue
            face = mesh.faces.new(vertices)
            face.smooth = True
            face.material_index = int(part.patch == "fire")
            for loop, (r, c) in zip(face.loops, corners):
                loop[uvs].uv = PATCHES[part.patch].uv(c / (columns - 1), r / (rings - 1))


def build_character(parts: Sequence[Part], texture: Path) -> Object:
    """Replace the scene with the character and return its armature."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    armature = _build_armature()
    skin = _add_object("ember", bpy.data.meshes.new("ember"))
    skin.parent = armature
    skin.modifiers.new("skin", "ARMATURE").object = armature
    for name in JOINTS:
        skin.vertex_groups.new(name=name)

    image = bpy.data.images.load(str(texture))
    skin.data.materials.append(_build_material("clay", image, glow=(0, 0, 0)))
    skin.data.materials.append(_build_material("fire", image, glow=(0.6, 0.12, 0.01)))

    mesh = bmesh.new()
    mesh.verts.layers.deform.new()
    mesh.loops.layers.uv.new("UVMap")
    for part in parts:
        _add_part(mesh, part)
    mesh.normal_update()
    mesh.to_mesh(skin.data)
    mesh.free()
    return armature
