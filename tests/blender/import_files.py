"""Runs in Blender: imports the files that test_imports.py wrote, and notes what they became."""

import hashlib
import json
import sys
from pathlib import Path

import bpy

WORK = Path(sys.argv[-2])
SECONDS = float(sys.argv[-1])


def y_up(point):
    return [point.x, point.z, -point.y]


def go_to_pose():
    """The importer puts the start of a clip at frame 1."""
    scene = bpy.context.scene
    frame = 1 + SECONDS * scene.render.fps / scene.render.fps_base
    scene.frame_set(int(frame), subframe=frame % 1)


def joints():
    rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    return {bone.name: y_up(rig.matrix_world @ bone.head) for bone in rig.pose.bones}


def describe_material(material):
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    image = inputs["Base Color"].links[0].from_node.image
    strength = inputs["Emission Strength"].default_value
    return {"image": hashlib.sha256(image.packed_file.data).hexdigest(),
            "size": list(image.size),
            "emission": [round(strength * x, 3) for x in inputs["Emission"].default_value[:3]],
            **{name: round(inputs[name].default_value, 3)
               for name in ("Metallic", "Roughness", "Alpha")}}


def describe_mesh(owner):
    mesh = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return {"faces": [len(face.vertices) for face in mesh.polygons],
            "corners": [[*y_up(owner.matrix_world @ mesh.vertices[loop.vertex_index].co), *uv.uv]
                        for layer in mesh.uv_layers for loop, uv in zip(mesh.loops, layer.data)],
            "vertices": len(mesh.vertices),
            "materials": {each.name: describe_material(each) for each in owner.data.materials}}


def describe(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path))
    go_to_pose()
    return {"meshes": [describe_mesh(each) for each in bpy.data.objects if each.type == "MESH"],
            "joints": joints() if bpy.data.armatures else {}}


facts = {path.name: describe(path) for path in WORK.glob("*.fbx")}
(WORK / "facts.json").write_text(json.dumps(facts))
