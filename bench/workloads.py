"""The benchmark's large inputs: a rippled tube with noise, in several formats.

`size` multiplies the number of faces.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass
class Tube:
    positions: Floats
    normals: Floats
    uvs: Floats
    quads: Integers


def make_tube(quad_count: int) -> Tube:
    rings = round(quad_count**0.5) + 1
    along, around = np.divmod(np.arange(rings * rings), rings)
    uvs = np.column_stack([around, along]) / (rings - 1)
    angles = 2 * np.pi * uvs[:, 0]
    normals = np.column_stack([np.sin(angles), 0.3 * np.cos(40 * uvs[:, 1]), np.cos(angles)])
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    noise = np.random.default_rng(7).uniform(-0.01, 0.01, normals.shape)
    positions = 40 * normals + noise
    positions[:, 1] = 100 * uvs[:, 1] - 50 + noise[:, 1]
    starts = np.flatnonzero((around < rings - 1) & (along < rings - 1))
    return Tube(positions, normals, uvs, starts[:, None] + np.array([0, 1, rings + 1, rings]))


def lines(pattern: str, table: Floats | Integers) -> str:
    parts = np.array_split(table, len(table) // 100_000 + 1)  # to spare memory
    return "".join(pattern * len(part) % tuple(part.ravel().tolist()) for part in parts)


def separate_corners(tube: Tube) -> tuple[Floats, Floats, Integers]:
    """UVs and normals in orders of their own, so that a corner's three indices differ."""
    count = len(tube.positions)
    corners = np.dstack([tube.quads, (tube.quads + count // 2) % count, count - 1 - tube.quads])
    return np.roll(tube.uvs, count // 2, axis=0), tube.normals[::-1], corners.reshape(-1, 12)


def triangles_of(tube: Tube) -> Integers:
    return np.hstack([tube.quads[:, :3], tube.quads[:, [0, 2, 3]]]).reshape(-1, 3)


def scan_obj(size: int) -> str:
    tube = make_tube(size * 1_000_000)
    triangles = triangles_of(tube)
    return lines("v %f %f %f\n", tube.positions) + lines("f %d %d %d\n", triangles + 1)


def textured_obj(size: int) -> str:
    tube = make_tube(size * 500_000)
    uvs, normals, corners = separate_corners(tube)
    return (lines("v %f %f %f\n", tube.positions) + lines("vt %f %f\n", uvs)
            + lines("vn %.4f %.4f %.4f\n", normals)
            + lines("f %d/%d/%d %d/%d/%d %d/%d/%d %d/%d/%d\n", corners + 1))


def dae_source(name: str, table: Floats, params: str) -> str:
    return (f'<source id="{name}"><float_array id="{name}-array" count="{table.size}">'
            f'{lines("%.7g ", table.ravel())}</float_array><technique_common>'
            f'<accessor source="#{name}-array" count="{len(table)}" stride="{len(params)}">'
            + "".join(f'<param name="{param}" type="float"/>' for param in params)
            + "</accessor></technique_common></source>\n")


def textured_dae(size: int) -> str:
    tube = make_tube(size * 500_000)
    uvs, normals, corners = separate_corners(tube)
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_geometries><geometry id="tube"><mesh>
{dae_source("positions", tube.positions, "XYZ")}{dae_source("uvs", uvs, "ST")}
{dae_source("normals", normals, "XYZ")}
<vertices id="vertices"><input semantic="POSITION" source="#positions"/></vertices>
<polylist count="{len(corners)}"><input semantic="VERTEX" source="#vertices" offset="0"/>
<input semantic="TEXCOORD" source="#uvs" offset="1" set="0"/>
<input semantic="NORMAL" source="#normals" offset="2"/>
<vcount>{"4 " * len(corners)}</vcount><p>{lines("%d ", corners.ravel())}</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
<node id="node"><instance_geometry url="#tube"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>
"""


def usd_mesh(quad_count: int) -> str:
    """Normals and UVs are given for each corner, as Blender writes them."""
    tube = make_tube(quad_count)
    corners = tube.quads.ravel()
    return f"""#usda 1.0
def Mesh "tube" {{
uniform token subdivisionScheme = "none"
int[] faceVertexCounts = [{"4, " * len(tube.quads)}]
int[] faceVertexIndices = [{lines("%d, ", corners)}]
point3f[] points = [{lines("(%.7g, %.7g, %.7g), ", tube.positions)}]
normal3f[] normals = [{lines("(%.7g, %.7g, %.7g), ", tube.normals[corners])}] (
    interpolation = "faceVarying"
)
texCoord2f[] primvars:st = [{lines("(%.7g, %.7g), ", tube.uvs[corners])}] (
    interpolation = "faceVarying"
)
}}
"""


def text_usda(size: int) -> str:
    """50 MB."""
    return usd_mesh(size * 172_000)


def crate_usda(size: int) -> str:
    """50 MB as a crate."""
    return usd_mesh(size * 545_000)


def overkill_yml(size: int) -> str:
    """70,000 vertices and 144,000 indices, as in the largest model that Overkill came with."""
    tube = make_tube(size * 70_000)
    white = np.full((len(tube.positions), 4), 255)
    vertices = np.hstack([tube.positions, tube.normals, tube.uvs, white])[:size * 70_000]
    triangles = tube.quads[np.linspace(0, size * 69_000, size * 48_000, dtype=np.int64), :3]
    return (f"vertices: {len(vertices)}\n"
            + lines("v: %f %f %f  %f %f %f  %f %f  %d %d %d %d\n", vertices)
            + "meshes: 1\nmesh: tube\nmaterial: standard\nshader: standard\n"
            + f"triangles: {len(triangles)}\n" + lines("t: %d %d %d\n", triangles))


def cube_obj(_size: int) -> str:
    corners = "".join(f"v {x} {y} {z}\n" for x in (0, 1) for y in (0, 1) for z in (0, 1))
    return corners + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


LARGE = (scan_obj, textured_obj, textured_dae, overkill_yml)


def name_of(make: Callable[[int], str]) -> str:
    return make.__name__.replace("_", ".")


def written(folder: Path, make: Callable[[int], str], size: int = 1) -> Path:
    """A file that is already there is kept."""
    path = folder / name_of(make)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        partial.write_text(make(size))
        partial.rename(path)
    return path


def copies_of(model: Path, count: int) -> Path:
    """A folder of that many copies, a hundred to each subfolder."""
    folder = model.with_name(f"{model.stem}-{count}")
    content = model.read_bytes()
    for i in range(count):
        copy = folder / str(i // 100) / f"{i}{model.suffix}"
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    return folder
