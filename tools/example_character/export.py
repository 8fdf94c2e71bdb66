"""Write the PNG, COLLADA and FBX files, small and free of local paths."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree import ElementTree

import bpy
import numpy as np
from bpy.types import Object
from io_scene_fbx import export_fbx_bin
from mathutils import Matrix
from numpy.typing import NDArray

from .clips import FRAMES_PER_SECOND, Clip, key_clip

BAKE_FBX_TAKE = export_fbx_bin.fbx_animations_do
COLLADA_NAMESPACE = "http://www.collada.org/2005/11/COLLADASchema"
CLIP_GAP_FRAMES = 6  # A quarter of a second keeps clip boundaries exact in decimal.


def write_png(path: Path, rows: NDArray[np.uint8]) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, _ = rows.shape
    scanlines = b"".join(b"\0" + row.tobytes() for row in rows)
    path.write_bytes(b"\x89PNG\r\n\x1a\n"
                     + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
                     + chunk(b"IDAT" + zlib.compress(scanlines, 9)) + chunk(b"IEND"))


def _clear_animation(armature: Object) -> None:
    armature.animation_data_clear()
    for action in list(bpy.data.actions):
        bpy.data.actions.remove(action)
    armature.animation_data_create()
    bpy.context.scene.render.fps = FRAMES_PER_SECOND


def _return_to_rest(armature: Object) -> None:
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    bpy.context.view_layer.update()


def _add_clip_library(root: ElementTree.Element, spans: dict[str, tuple[int, int]]) -> None:
    animations = root.findall("{*}library_animations")[0]
    library = ElementTree.Element("library_animation_clips")
    for name, (first, last) in spans.items():
        clip = ElementTree.SubElement(
            library, "animation_clip", id=f"{name}-clip", name=name,
            start=f"{first / FRAMES_PER_SECOND:g}", end=f"{last / FRAMES_PER_SECOND:g}")
        for animation in animations:
            ElementTree.SubElement(clip, "instance_animation", url="#" + animation.attrib["id"])
    root.insert(list(root).index(animations) + 1, library)


def _shorten_numbers(root: ElementTree.Element) -> None:
    for element in root.findall(".//{*}float_array") + root.findall(".//{*}matrix"):
        # Adding zero turns -0 into 0.
        element.text = " ".join(f"{round(float(number), 5) + 0.0:g}"
                                for number in (element.text or "").split())


def _share_uvs(root: ElementTree.Element) -> None:
    """Blender writes a UV for every triangle corner, six times as many as are distinct."""
    source = root.findall(".//{*}source[@id='ember-mesh-map-0']")[0]
    numbers = source.findall("{*}float_array")[0]
    uvs, new_index = np.unique(np.reshape((numbers.text or "").split(), (-1, 2)), axis=0,
                               return_inverse=True)
    numbers.text = " ".join(uvs.flat)
    numbers.set("count", str(uvs.size))
    source.findall(".//{*}accessor")[0].set("count", str(len(uvs)))
    for indices in root.findall(".//{*}triangles/{*}p"):
        corners = np.array((indices.text or "").split(), dtype=int).reshape(-1, 3)
        corners[:, 2] = new_index[corners[:, 2]]  # A corner is (position, normal, UV).
        indices.text = " ".join(map(str, corners.flat))


def write_collada(path: Path, armature: Object, clips: Sequence[Clip]) -> None:
    """Blender exports one timeline, so the clips lie end to end and a clip library names them."""
    _clear_animation(armature)
    armature.animation_data.action = bpy.data.actions.new("clips")
    spans = {}
    first = 0
    for clip in clips:
        key_clip(armature, clip, first)
        spans[clip.name] = (first, first + clip.frames)
        bpy.context.scene.frame_end = first + clip.frames
        first += clip.frames + CLIP_GAP_FRAMES
    bpy.context.scene.frame_start = 0
    _return_to_rest(armature)
    bpy.ops.wm.collada_export(filepath=str(path), use_blender_profile=False,
                              include_all_actions=False)

    ElementTree.register_namespace("", COLLADA_NAMESPACE)
    document = ElementTree.parse(path)
    _add_clip_library(document.getroot(), spans)
    _shorten_numbers(document.getroot())
    _share_uvs(document.getroot())
    ElementTree.indent(document, space=" ")
    document.write(path, encoding="utf-8", xml_declaration=True)


def _relative_texture_paths(image: bpy.types.Image, _scene_data: object) -> tuple[str, str]:
    """The FBX exporter stores an absolute path beside the relative one in every path mode."""
    name = Path(image.filepath).name
    return name, name


def _bake_without_unit_scales(*arguments: Any, **options: Any) -> Any:
    """Scale curves that stay at 1 would be a fifth of the FBX file."""
    take = BAKE_FBX_TAKE(*arguments, **options)
    for _, channels in take[1].values():
        curves = channels["Lcl Scaling"][1].values()
        if all(abs(value - 1) < 1e-4 for _, _, keys, _ in curves for _, value in keys):
            del channels["Lcl Scaling"]
    return take


def write_fbx(path: Path, armature: Object, clips: Sequence[Clip]) -> None:
    """Export NLA strips: their takes keep plain names, where actions' get an object prefix."""
    _clear_animation(armature)
    animation = armature.animation_data
    for clip in clips:
        animation.action = bpy.data.actions.new(clip.name)
        key_clip(armature, clip, 0)
        strip = animation.nla_tracks.new().strips.new(clip.name, 0, animation.action)
        strip.name = clip.name
        strip.extrapolation = "NOTHING"
    animation.action = None
    # No strip covers this frame, so the nodes are written in the rest pose.
    bpy.context.scene.frame_set(-1)
    _return_to_rest(armature)

    with patch.multiple(export_fbx_bin, _gen_vid_path=_relative_texture_paths,
                        fbx_animations_do=_bake_without_unit_scales):
        bpy.ops.export_scene.fbx(
            filepath=str(path), add_leaf_bones=False, apply_scale_options="FBX_SCALE_ALL",
            bake_anim_use_all_actions=False)
