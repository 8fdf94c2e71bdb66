"""Our FBX, in a real Blender. MESHKILN names our command, and BLENDER may name that."""

import hashlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
EMBER = HERE.parents[1] / "examples" / "ember" / "ember.dae"
SECONDS = "0.5"
TOLERANCE = 0.001  # metres, and in UV

# Two quads that differ in their normals, a pentagon, and a quad with two corners in one place.
POLYGONS = """v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 0 1\nv 1 1 1\nv 0.5 1 2\nv 0 1 1\nv 0 0 0
vn 0 0 1\nvn -1 0 0\nvn 0 1 0\nvn 0 -1 0
f 1//1 2//1 3//1 4//1\nf 2//2 5//2 6//2 3//2\nf 4//3 8//3 7//3 6//3 3//3\nf 1//4 2//4 5//4 9//3
"""


def read_ply_vertices(path):
    """Positions and UVs, from a file that also has normals."""
    header, _, body = path.read_bytes().partition(b"end_header\n")
    count = int(header.split(b"element vertex ")[1].split()[0])
    return np.frombuffer(body, "<f4", 8 * count).reshape(-1, 8)[:, [0, 1, 2, 6, 7]]


def farthest(points, others):
    """From any of the points to the nearest of the others."""
    return max(np.abs(others - point).max(1).min() for point in points)


class ImportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name)
        meshkiln = os.path.abspath(os.environ["MESHKILN"])
        (cls.work / "polygons.obj").write_text(POLYGONS)
        wave = [meshkiln, "convert", EMBER, "--clip", "wave", "-o"]
        private = {name: folder.name for name in ("HOME", "XDG_CONFIG_HOME", "TMPDIR")}
        for command in (
            [*wave, "ember.fbx"],
            [*wave, "parts.fbx", "--separate-clips"],
            [*wave, "start.ply"],
            [*wave, "posed.ply", "--time", SECONDS],
            [meshkiln, "convert", "polygons.obj", "-o", "polygons.fbx"],
            [os.environ.get("BLENDER", "blender"), "-b", "--factory-startup", "-noaudio",
             "--python-exit-code", "1", "--python", HERE / "import_files.py", "--", cls.work,
             SECONDS],
        ):
            run = subprocess.run(command, env=os.environ | private, cwd=cls.work,
                                 capture_output=True, text=True, timeout=300)
            assert run.returncode == 0, run.stdout + run.stderr
        cls.facts = json.loads((cls.work / "facts.json").read_text())

    def test_skin_takes_the_pose_of_the_clip_with_its_uvs(self):
        [mesh] = self.facts["ember.fbx"]["meshes"]
        found = np.unique(mesh["corners"], axis=0)
        wanted = read_ply_vertices(self.work / "posed.ply")
        self.assertLess(max(farthest(found, wanted), farthest(wanted, found)), TOLERANCE)
        self.assertGreater(farthest(found, read_ply_vertices(self.work / "start.ply")), 0.02)
        self.assertEqual(sum(size - 2 for size in mesh["faces"]), 2692)

    def test_materials_have_their_embedded_image_and_factors(self):
        clay = {"image": hashlib.sha256(EMBER.with_suffix(".png").read_bytes()).hexdigest(),
                "size": [256, 256], "emission": [0, 0, 0], "Metallic": 0, "Roughness": 1,
                "Alpha": 1}
        self.assertEqual(self.facts["ember.fbx"]["meshes"][0]["materials"],
                         {"clay": clay, "fire": clay | {"emission": [0.6, 0.12, 0.01]}})

    def test_clip_file_has_the_posed_skeleton_and_no_mesh(self):
        self.assertEqual(self.facts["parts@wave.fbx"]["meshes"], [])
        wanted, found = self.facts["ember.fbx"]["joints"], self.facts["parts@wave.fbx"]["joints"]
        self.assertEqual(len(wanted), 18)
        for joint, position in wanted.items():
            np.testing.assert_allclose(found[joint], position, atol=TOLERANCE, err_msg=joint)

    def test_polygons_arrive_whole_and_connected(self):
        [mesh] = self.facts["polygons.fbx"]["meshes"]
        self.assertEqual(mesh["faces"], [4, 4, 5, 4])
        self.assertEqual(mesh["vertices"], 10)


if __name__ == "__main__":
    unittest.main()
