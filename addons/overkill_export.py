"""Export from Blender to the Overkill Scene Editor's model format.

Install this file as an add-on and use File > Export > Overkill Model, or run

    blender -b SCENE.blend --python overkill_export.py -- OUT.yml [--all] [--shader TAG]
        [--write-materials]
"""

import argparse
import os
import re
import struct
import sys
import traceback
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Optional

import bpy
import numpy as np
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Image, Material, Menu, Mesh, NodeSocket, Object, Operator
from bpy_extras.io_utils import ExportHelper
from numpy.typing import NDArray

bl_info = {
    "name": "Overkill model format",
    "description": "Export objects as a model for meshkiln and the Overkill Scene Editor",
    "author": "The meshkiln authors",
    "version": (1, 0, 0),
    "blender": (3, 4, 0),
    "location": "File > Export > Overkill Model (.yml)",
    "category": "Import-Export",
}

Floats = NDArray[Any]
Indices = NDArray[np.int64]
Warn = Callable[[str], None]

Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
VERTEX_LINE = "v: %.6f %.6f %.6f  %.4f %.4f %.4f  %.6f %.6f  %d %d %d %d\n"
UV_COLUMNS = slice(6, 8)
NOT_IN_A_TAG = re.compile(r"[^\w-]")
BARE_MESH_NAME = "no_material"
BARE_MATERIAL_TAG = "standard"


class ExportError(Exception):
    """A failure that the user can put right."""


class Model(NamedTuple):
    vertices: Floats  # One row for each VERTEX_LINE
    triangles: dict[Optional[Material], Indices]


# Geometry

def read_array(items: Any, field: str, width: int, dtype: type = np.float32) -> NDArray[Any]:
    # foreach_get is fast only when the buffer has Blender's own element type.
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width).astype(np.float64 if dtype is np.float32 else np.int64)


def linear_to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_bytes(fractions: Floats) -> NDArray[np.uint8]:
    levels: Floats = np.rint(np.clip(np.nan_to_num(fractions), 0, 1) * 255)
    return levels.astype(np.uint8)


def corner_normals(mesh: Mesh, transform: Floats) -> Floats:
    if hasattr(mesh, "calc_normals_split"):  # Removed in Blender 4.1
        mesh.calc_normals_split()
        normals = read_array(mesh.loops, "normal", 3)
    else:
        normals = read_array(mesh.corner_normals, "vector", 3)
    # Cofactors, unlike the inverse transpose, exist for an object that is scaled flat.
    cofactors = np.cross(transform[[1, 2, 0]], transform[[2, 0, 1]])
    normals = normals @ (-cofactors if np.linalg.det(transform) < 0 else cofactors).T
    normals[~normals.any(axis=1)] = (0, 1, 0)
    unit: Floats = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return unit


def corner_uvs(mesh: Mesh) -> Floats:
    if not mesh.uv_layers:
        return np.zeros((len(mesh.loops), 2))
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), mesh.uv_layers[0])
    uvs = read_array(layer.data, "uv", 2)
    uvs[:, 1] = 1 - uvs[:, 1]
    return uvs


def corner_colours(mesh: Mesh, corner_points: Indices) -> NDArray[np.uint8]:
    layers = mesh.color_attributes
    if not layers:
        return np.full((len(mesh.loops), 4), 255, np.uint8)
    layer = layers[layers.render_color_index if 0 <= layers.render_color_index < len(layers) else 0]
    colours = read_array(layer.data, "color", 4)
    colours[:, :3] = linear_to_srgb(colours[:, :3])  # Overkill applies no gamma when it draws.
    return to_bytes(colours[corner_points] if layer.domain == "POINT" else colours)


def corner_rows(mesh: Mesh, transform: Floats, origin: Floats) -> Floats:
    """Rounded as they will be written, so that corners that print the same are equal."""
    corner_points = read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
    positions = read_array(mesh.vertices, "co", 3) @ transform.T + origin
    rows = np.hstack([positions[corner_points].round(6), corner_normals(mesh, transform).round(4),
                      corner_uvs(mesh).round(6), corner_colours(mesh, corner_points)])
    return rows + 0.0  # Turns -0 into 0.


def read_object(evaluated: Object, world: Floats) -> Model:
    """Gives a vertex for every corner."""
    transform = Z_UP_TO_Y_UP @ world[:3, :3]
    mesh = evaluated.to_mesh()
    try:
        mesh.calc_loop_triangles()
        corners = read_array(mesh.loop_triangles, "loops", 3, np.int32)
        faces = read_array(mesh.loop_triangles, "polygon_index", 1, np.int32)[:, 0]
        slots = read_array(mesh.polygons, "material_index", 1, np.int32)[faces, 0]
        with np.errstate(invalid="ignore"):  # The caller names the object instead.
            rows = corner_rows(mesh, transform, Z_UP_TO_Y_UP @ world[:3, 3])
            if np.linalg.det(transform) < 0:
                corners = corners[:, ::-1]
    finally:
        evaluated.to_mesh_clear()

    materials = [slot.material and slot.material.original for slot in evaluated.material_slots]
    materials = materials or [None]
    slots = slots.clip(0, len(materials) - 1)  # As Blender draws an index that has no slot
    # Several slots may hold one material.
    slots = np.array([materials.index(material) for material in materials])[slots]
    return Model(rows, {materials[slot]: corners[slots == slot] for slot in np.unique(slots)})


def read_objects(context: Context, selected_only: bool, warn: Warn) -> Iterator[Model]:
    tiled = set()
    for instance in context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        # Curves, text and metaballs come round a second time, as an instance of their mesh.
        if instance.object.type != "MESH" or not instance.show_self:
            continue
        if selected_only and not owner.select_get():
            continue
        part = read_object(instance.object, np.array(instance.matrix_world, np.float64))
        if not np.isfinite(part.vertices).all():
            raise ExportError(f"object {owner.name!r} has a position, normal or UV "
                              "that is not a finite number")
        uvs = part.vertices[:, UV_COLUMNS]
        if owner not in tiled and ((uvs < 0) | (uvs > 1)).any():
            tiled.add(owner)
            warn(f"object {owner.name!r} has UVs outside 0..1, which Overkill cannot show")
        if part.triangles:
            yield part


def join(parts: list[Model]) -> Model:
    """Makes one list of distinct vertices, in order of first appearance."""
    rows = np.concatenate([part.vertices for part in parts])
    keys = rows.view(np.dtype((np.void, rows[0].nbytes))).ravel()
    _, firsts, ranks = np.unique(keys, return_index=True, return_inverse=True)
    vertex_of_corner = firsts.argsort().argsort()[ranks]

    triangles = defaultdict(list)
    start = 0
    for part in parts:
        for material, corners in part.triangles.items():
            triangles[material].append(vertex_of_corner[corners + start])
        start += len(part.vertices)
    return Model(rows[np.sort(firsts)],
                 {material: np.concatenate(runs) for material, runs in triangles.items()})


@contextmanager
def outside_edit_mode(context: Context) -> Iterator[None]:
    """Edit mode keeps changes out of the mesh, and switches some modifiers off."""
    active = context.view_layer.objects.active
    editing = active is not None and active.mode == "EDIT"
    if editing:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if editing:
            bpy.ops.object.mode_set(mode="EDIT")


# Materials

def material_tags() -> dict[Material, str]:
    """Covers the whole file, so that a tag does not depend on what is selected."""
    def precedence(material: Material) -> tuple[bool, str]:
        return bool(NOT_IN_A_TAG.search(material.name)), material.name_full

    tags = {}
    taken = {BARE_MESH_NAME}
    for material in sorted(bpy.data.materials, key=precedence):
        tag = stem = NOT_IN_A_TAG.sub("_", material.name)
        number = 1
        while tag.casefold() in taken:  # Tags are file names, and some systems ignore case.
            number += 1
            tag = f"{stem}_{number}"
        taken.add(tag.casefold())
        tags[material] = tag
    return tags


def upstream_nodes(socket: NodeSocket) -> list[Any]:
    """Every node that feeds the socket, nearest first."""
    nodes = [link.from_node for link in socket.links]
    for node in nodes:
        for link in (link for source in node.inputs for link in source.links):
            if link.from_node not in nodes:
                nodes.append(link.from_node)
    return nodes


def base_colour_socket(material: Material) -> Optional[NodeSocket]:
    if not material.node_tree or not getattr(material, "use_nodes", True):
        return None
    output = material.node_tree.get_output_node("EEVEE")
    if not output:
        return None
    surface = output.inputs["Surface"]
    for node in upstream_nodes(surface):
        colour = node.inputs.get("Base Color") or node.inputs.get("Color")
        if colour and colour.type == "RGBA" and any(out.type == "SHADER" for out in node.outputs):
            return colour
    return surface


def base_colour_image(material: Optional[Material]) -> Optional[Image]:
    socket = material and base_colour_socket(material)
    nodes = upstream_nodes(socket) if socket else []
    return next((node.image for node in nodes if node.type == "TEX_IMAGE" and node.image), None)


def image_pixels(image: Image) -> NDArray[np.uint8]:
    """Reads Blender's copy, which also serves packed, generated and freshly painted images."""
    width, height = image.size
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., :max(image.channels, 3)] = values[::-1]  # Blender's first row is the bottom.
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = linear_to_srgb(pixels[..., :3])
    return to_bytes(pixels)


def base_colour_pixels(material: Material, warn: Warn) -> NDArray[np.uint8]:
    """The image, or else a swatch: Overkill's materials have no plain colour."""
    image = base_colour_image(material)
    if image and all(image.size):
        return image_pixels(image)
    if image:
        warn(f"cannot read the image {image.filepath or image.name!r}, "
             f"so material {material.name!r} gets a plain colour")
    socket = base_colour_socket(material)
    colour = socket.default_value if socket and socket.type == "RGBA" else material.diffuse_color
    return to_bytes(np.tile([*linear_to_srgb(np.array(colour[:3])), 1], (4, 4, 1)))


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 6 if channels == 4 else 2, 0, 0, 0)
    scanlines = np.insert(pixels.reshape(height, -1), 0, 0, axis=1).tobytes()
    return b"".join([b"\x89PNG\r\n\x1a\n", chunk(b"IHDR" + header),
                     chunk(b"IDAT" + zlib.compress(scanlines)), chunk(b"IEND")])


def write_material(path: Path, material: Optional[Material], warn: Warn) -> None:
    tag = path.stem
    maps = []
    if material:
        maps = [f"  map_ambient: {tag}\n", f"  mainTex: {tag}\n"]  # For objshader and for base
        texture = path.parent.parent / "textures" / f"{tag}.png"
        if os.path.lexists(texture) or os.path.lexists(texture.with_suffix(".jpg")):
            warn(f"material {tag} uses the texture {tag} that is already in {texture.parent}")
        else:
            channels = 4 if "RGBA" in str(texture) else 3  # The original goes by the path alone.
            texture.parent.mkdir(exist_ok=True)
            write_file(texture, encode_png(base_colour_pixels(material, warn)[..., :channels]))
    # In the original, a value that is left out keeps what the last material set.
    text = f"maps: {len(maps)}\n{''.join(maps)}\nvalues: 2\n  intensity: 1\n  specularity: 1\n"
    path.parent.mkdir(exist_ok=True)
    write_file(path, text.encode())


def fitting_shader(path: Path, material: Optional[Material]) -> str:
    """The built-in shader that shows the maps of the material's file, if it has one."""
    if not path.is_file():
        return "objshader" if base_colour_image(material) else "standard"
    keys = {line.partition(b":")[0].strip() for line in path.read_bytes().splitlines()}
    if b"mainTex" in keys and (b"bumpTex" in keys or b"map_ambient" not in keys):
        return "base"
    return "objshader" if b"map_ambient" in keys else "standard"


# The model file

def write_file(path: Path, content: bytes) -> None:
    """Renames into place, so that a viewer that watches the file never reads half of it."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        partial.write_bytes(content)
        partial.replace(target)
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()


def format_rows(line: str, rows: NDArray[Any]) -> str:
    return line * len(rows) % tuple(rows.ravel().tolist())


def export(context: Context, filepath: str, *, selected_only: bool, shader: str,
           write_materials: bool, warn: Warn) -> str:
    """Returns a summary. An empty `shader` chooses one for each material."""
    path = Path(os.path.abspath(filepath))
    if path.suffix != ".yml":
        raise ExportError(f"cannot write {path}: a model's name must end in .yml")
    if not path.parent.is_dir():
        raise ExportError(f"cannot write {path}: there is no folder {path.parent}")
    if NOT_IN_A_TAG.search(shader):
        raise ExportError(f"shader {shader!r} is not a tag: use letters, digits, _ and - only")
    with outside_edit_mode(context):
        parts = list(read_objects(context, selected_only, warn))
    if not parts:
        raise ExportError("nothing to export: "
                          f"no {'selected' if selected_only else 'visible'} object has faces")
    model = join(parts)

    tags = material_tags()
    text = [f"vertices: {len(model.vertices)}\n", format_rows(VERTEX_LINE, model.vertices),
            f"\nmeshes: {len(model.triangles)}\n"]
    materials_folder = path.parent.parent / "materials"
    missing = []
    for material, triangles in model.triangles.items():
        tag = tags[material] if material else BARE_MATERIAL_TAG
        material_path = materials_folder / f"{tag}.yml"
        if not os.path.lexists(material_path):
            if write_materials:
                write_material(material_path, material, warn)
            else:
                missing.append(material_path.name)
        text += [f"\nmesh: {tag if material else BARE_MESH_NAME}\nmaterial: {tag}\n",
                 f"shader: {shader or fitting_shader(material_path, material)}\n",
                 f"triangles: {len(triangles)}\n", format_rows("t: %d %d %d\n", triangles)]
    write_file(path, "".join(text).encode())
    if missing:
        warn(f"{materials_folder} lacks {', '.join(missing)}; "
             "Write Missing Materials (--write-materials) makes them")
    return (f"Wrote {path} (vertices: {len(model.vertices)}, "
            f"triangles: {sum(map(len, model.triangles.values()))}, "
            f"meshes: {len(model.triangles)})")


# The menu entry and the command line

SHADER_HELP = "The shader tag of every mesh, instead of a built-in one that suits each material"
MATERIALS_HELP = ("Also write ../materials/TAG.yml and its base colour as ../textures/TAG.png, "
                  "where they are missing")

# Blender wants properties as annotations, where linters accept only names.
FileFilter: Any = StringProperty(default="*.yml", options={"HIDDEN"})
SelectedOnly: Any = BoolProperty(name="Selected Only", default=True,
                                 description="Export the selected objects, not all visible ones")
ShaderTag: Any = StringProperty(name="Shader", description=SHADER_HELP)
WriteMaterials: Any = BoolProperty(name="Write Missing Materials", description=MATERIALS_HELP)


class ExportOverkill(Operator, ExportHelper):
    """Export objects as one model for meshkiln and the Overkill Scene Editor"""

    bl_idname = "export_scene.overkill"
    bl_label = "Export Overkill Model"
    bl_options = {"PRESET"}
    filename_ext = ".yml"

    filter_glob: FileFilter
    use_selection: SelectedOnly
    shader: ShaderTag
    write_materials: WriteMaterials

    def execute(self, context: Context) -> set[str]:
        warnings: list[str] = []
        try:
            summary = export(context, bpy.path.abspath(self.filepath),
                             selected_only=self.use_selection, shader=self.shader.strip(),
                             write_materials=self.write_materials, warn=warnings.append)
        except (ExportError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        # The status bar shows only the last report.
        self.report({"INFO"}, summary)
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


def draw_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ExportOverkill.bl_idname, text="Overkill Model (.yml)")


def register() -> None:
    bpy.utils.register_class(ExportOverkill)
    bpy.types.TOPBAR_MT_file_export.append(draw_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu_entry)
    bpy.utils.unregister_class(ExportOverkill)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="blender -b SCENE.blend --python overkill_export.py --",
        description="Export the selected objects as an Overkill model.")
    parser.add_argument("output", metavar="OUT.yml")
    parser.add_argument("--all", action="store_true", help="Export every visible object")
    parser.add_argument("--shader", metavar="TAG", default="", help=SHADER_HELP)
    parser.add_argument("--write-materials", action="store_true", help=MATERIALS_HELP)
    options = parser.parse_args(arguments)

    def warn(message: str) -> None:
        print(f"overkill_export: warning: {message}", file=sys.stderr)

    try:
        print(export(bpy.context, options.output, selected_only=not options.all,
                     shader=options.shader, write_materials=options.write_materials, warn=warn))
        return 0
    except (ExportError, OSError) as error:
        print(f"overkill_export: error: {error}", file=sys.stderr)
    except Exception:  # Blender would exit with 0.
        traceback.print_exc()
    return 1


if __name__ == "__main__":
    if not bpy.app.background:
        register()
    elif main(sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else []) != 0:
        sys.exit(1)
