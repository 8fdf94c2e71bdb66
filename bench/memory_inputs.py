"""Inputs that are small on disk, but would take gigabytes if they were expanded in memory."""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import workloads


def many_textures(folder: Path, count: int) -> Path:
    """A square for each texture of 2048 pixels."""
    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    model = "mtllib textures.mtl\n" + "".join(f"vt {u} {v}\n" for u, v in corners)
    library = ""
    for i in range(count):
        image = Image.new("RGB", (2048, 2048), (2 * i, 255 - 2 * i, 90))
        ImageDraw.Draw(image).ellipse((200, 200, 1800, 1800), fill="white")
        image.save(folder / f"t{i}.png", compress_level=1)
        library += f"newmtl m{i}\nmap_Kd t{i}.png\n"
        model += "".join(f"v {i % 10 + x} {i // 10 + y} 0\n" for x, y in corners)
        model += f"usemtl m{i}\nf -4/1 -3/2 -2/3 -1/4\n"
    (folder / "textures.mtl").write_text(library)
    (folder / "textures.obj").write_text(model)
    return folder / "textures.obj"


def sparse_morphs(folder: Path, count: int) -> Path:
    """19,600 vertices, of which each morph moves 250 at random."""
    tube = workloads.make_tube(139 * 139)
    points = tube.positions.astype("<f4")
    rng = np.random.default_rng(1)
    blobs = [points.tobytes(), tube.uvs.astype("<f4").tobytes(),
             workloads.triangles_of(tube).astype("<u4").tobytes()]
    vectors = {"componentType": 5126, "type": "VEC3", "count": len(points)}
    accessors: list[object] = [
        vectors | {"bufferView": 0, "min": points.min(0).tolist(), "max": points.max(0).tolist()},
        vectors | {"bufferView": 1, "type": "VEC2"},
        {"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": len(blobs[2]) // 4}]
    for _ in range(count):
        accessors.append(vectors | {"min": [0, 0, 0], "max": [1, 1, 1], "sparse": {
            "count": 250, "indices": {"bufferView": len(blobs), "componentType": 5125},
            "values": {"bufferView": len(blobs) + 1}}})
        blobs += [np.sort(rng.choice(len(points), 250, replace=False)).astype("<u4").tobytes(),
                  rng.random((250, 3)).astype("<f4").tobytes()]
    ends = np.cumsum([len(blob) for blob in blobs]).tolist()
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2,
                 "targets": [{"POSITION": 3 + i} for i in range(count)]}
    model = folder / f"morphs-{count}.gltf"
    model.with_suffix(".bin").write_bytes(b"".join(blobs))
    model.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive], "weights": [0.1] * count}], "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteOffset": end - len(blob), "byteLength": len(blob)}
                        for end, blob in zip(ends, blobs)],
        "buffers": [{"uri": model.with_suffix(".bin").name, "byteLength": ends[-1]}]}))
    return model
