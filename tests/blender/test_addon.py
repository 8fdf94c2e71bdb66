"""The Blender add-on, in a real Blender. MESHKILN names our command, and BLENDER may name that."""

import json
import math
import os
import re
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
ADDON = HERE.parents[1] / "addons" / "overkill_export.py"
NUMBER = r"(?!-0\.0+ )(-?\d+\.\d+) +"
VERTEX = NUMBER * 8 + r"(\d+) (\d+) (\d+) (\d+)"
TAG = r"([\w-]+)"
UP = (0, 1, 0)
KEPT = {"materials/Roof.yml": "maps: 1\nmainTex: slate\nvalues: 0\n",
        "textures/Wall_001.jpg": "a user's picture"}

Vertex = namedtuple("Vertex", "position normal uv colour")
Mesh = namedtuple("Mesh", "material shader triangles")
Model = namedtuple("Model", "vertices meshes")


def read_model(path):
    """Accepts only what the original program does, with each vertex used and none repeated."""
    text = path.read_bytes().decode()
    assert text.endswith("\n")
    lines = filter(None, text.split("\n"))

    def take(key, pattern):
        line = next(lines)
        match = re.fullmatch(f"{key}: {pattern}", line)
        assert match, f"expected {key}, found {line!r}"
        return match.groups()

    def counted(key):
        return range(int(*take(key, r"(\d+)")))

    rows = [tuple(map(float, take("v", VERTEX))) for _ in counted("vertices")]
    vertices = [Vertex(row[:3], row[3:6], row[6:8], row[8:]) for row in rows]
    meshes = {}
    for _ in counted("meshes"):
        name, material, shader = (take(key, TAG)[0] for key in ("mesh", "material", "shader"))
        assert name not in meshes
        meshes[name] = Mesh(material, shader, [
            [vertices[int(index)] for index in take("t", r"(\d+) (\d+) (\d+)")]
            for _ in counted("triangles")])
    assert next(lines, None) is None
    assert len({vertex for mesh in meshes.values() for vertex in corners(mesh)}) == len(vertices)
    return Model(vertices, meshes)


def corners(mesh):
    return [vertex for triangle in mesh.triangles for vertex in triangle]


def area_vector(triangle):
    first, *others = (vertex.position for vertex in triangle)
    u, v = ([to - start for start, to in zip(first, other)] for other in others)
    return [(u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2]) / 2 for i in range(3)]


def sizes(model):
    """The number of triangles and the area of each mesh."""
    return {name: (len(mesh.triangles),
                   round(sum(math.hypot(*area_vector(each)) for each in mesh.triangles), 4))
            for name, mesh in model.meshes.items()}


def volume(model):
    """Positive when the faces of a closed surface look outward."""
    return sum(a * p / 3 for mesh in model.meshes.values() for triangle in mesh.triangles
               for a, p in zip(area_vector(triangle), triangle[0].position))


def bounds(model):
    return [(min(axis), max(axis)) for axis in zip(*(each.position for each in model.vertices))]


class AddonTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name)
        for name, text in KEPT.items():
            (cls.work / "kept" / name).parent.mkdir(parents=True)
            (cls.work / "kept" / name).write_text(text)
        run = cls.blender("--python-exit-code", "1", "--python", HERE / "export_scenes.py",
                          "--", ADDON, cls.work)
        cls.log = run.stdout + run.stderr
        assert run.returncode == 0 and "Traceback" not in cls.log, cls.log
        cls.facts = json.loads((cls.work / "facts.json").read_text())

    @classmethod
    def blender(cls, *arguments):
        # The add-on must not be installed into the user's own Blender.
        private = {name: str(cls.work) for name in
                   ("HOME", "XDG_CONFIG_HOME", "TMPDIR", "BLENDER_USER_SCRIPTS")}
        return subprocess.run(
            [os.environ.get("BLENDER", "blender"), "-b", "--factory-startup", "-noaudio",
             *arguments],
            env=os.environ | private, cwd=cls.work, capture_output=True, text=True, timeout=300)

    def command(self, scene, *arguments):
        return self.blender(self.work / scene, "--python", ADDON, "--", *arguments)

    def model(self, scene):
        self.assertIsNone(self.facts.get(scene))
        return read_model(self.work / scene / "models/model.yml")

    def files(self, scene):
        folder = self.work / scene
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}

    def texels(self, scene, tag):
        with Image.open(self.work / scene / "textures" / f"{tag}.png") as image:
            return list(image.getdata())

    def assert_normals_follow_winding(self, model):
        for mesh in model.meshes.values():
            for triangle in mesh.triangles:
                area = area_vector(triangle)
                for vertex in triangle:
                    self.assertLess(
                        math.dist(vertex.normal, [a / math.hypot(*area) for a in area]), 1e-3)

    def test_menu_entry_comes_and_goes_with_the_addon(self):
        self.assertIn("overkill_export", self.facts["menu when enabled"])
        self.assertNotIn("overkill_export", self.facts["menu when disabled"])

    def test_meshkiln_reads_every_triangle(self):
        info = subprocess.check_output(
            [os.environ["MESHKILN"], "info", "--json", self.work / "tower/models/model.yml"])
        counts = json.loads(info)["counts"]
        self.assertEqual((counts["triangles"], counts["materials"]), (20, 2))

    def test_no_triangle_is_missing(self):
        tower = self.model("tower")
        self.assertEqual(sizes(tower), {"Wall_001": (12, 24), "Roof": (8, 6)})
        self.assertEqual(len(tower.vertices), 6 * 4 + 2 * 6)
        self.assertAlmostEqual(volume(tower), 9)
        self.assert_normals_follow_winding(tower)

    def test_world_position_is_turned_to_y_up(self):
        self.assertEqual(bounds(self.model("tower")), [(10, 12), (30, 33), (-22, -20)])

    def test_uvs_are_flipped_and_split_at_the_seam(self):
        meshes = self.model("tower").meshes
        for vertex in corners(meshes["Roof"]):
            x, _, z = vertex.position
            self.assertEqual(vertex.uv, ((x - 10) / 2, 1 - (-z - 20) / 2))
        self.assertEqual({vertex.uv for vertex in corners(meshes["Wall_001"])
                          if vertex.position == (12, 33, -20)}, {(0, 0.25), (1, 0.25)})

    def test_colours_are_srgb_bytes_from_either_domain(self):
        for name, colour in ("Wall_001", (51, 102, 153, 204)), ("Roof", (255, 0, 0, 255)):
            self.assertEqual({each.colour for each in corners(self.model("tower").meshes[name])},
                             {colour})
        self.assertEqual({(each.position[1], each.colour)
                          for each in self.model("smooth").vertices},
                         {(1, (128, 255, 0, 51)), (0, (0, 0, 0, 255))})
        self.assertEqual({each.colour for each in self.model("sharp").vertices}, {(255,) * 4})

    def test_mirrored_object_faces_outward(self):
        mirrored = self.model("mirrored")
        self.assertEqual(bounds(mirrored), [(-2, 0), (0, 3), (0, 4)])
        self.assertAlmostEqual(volume(mirrored), 18, 4)
        self.assert_normals_follow_winding(mirrored)

    def test_normals_are_split_only_at_sharp_edges(self):
        smooth = self.model("smooth").vertices
        self.assertEqual([each.normal for each in smooth if each.position[1] == 1], [UP, UP])
        self.assertEqual(len(self.model("sharp").vertices), 8)
        for scene in "sharp", "stretched", "flattened":
            self.assert_normals_follow_winding(self.model(scene))

    def test_custom_normals_are_kept(self):
        for vertex in self.model("custom").vertices:
            self.assertLess(math.dist(vertex.normal, (0, 0.8, -0.6)), 1e-3)

    def test_every_visible_kind_of_geometry_is_exported_once(self):
        found = sizes(self.model("evaluated"))
        self.assertEqual(found.pop("text")[0], 2)
        self.assertEqual(found.pop("sign")[0], 4)
        self.assertGreater(found.pop("ball")[0], 0)
        self.assertEqual(found, {"modified": (6, 3), "curve": (2, 2), "member": (4, 2),
                                 "scattered": (48, 24)})

    def test_instances_follow_the_selection_and_place_of_their_owner(self):
        model = self.model("instances")
        self.assertEqual({name: len(mesh.triangles) for name, mesh in model.meshes.items()},
                         {"member": 2, "sign": 2, "scattered": 48})
        self.assertEqual(bounds(model), [(-0.5, 1.5), (-0.5, 11), (-1.5, 0.5)])

    def test_each_material_is_one_mesh_with_a_safe_tag_of_its_own(self):
        model = self.model("slots")
        squares = ["a_b", "A_b_2", "a_b_3", "___up___1", "Tré", "no_material_2", "of_object"]
        self.assertEqual(sizes(model), {"no_material": (4, 2), "twice": (3, 1.5)}
                         | dict.fromkeys(squares, (2, 1)))
        self.assertEqual(model.meshes["no_material"][:2], ("standard", "standard"))
        for mesh in model.meshes.values():
            self.assertIn(f"materials/{mesh.material}.yml", self.files("slots"))

    def test_missing_materials_are_only_named_by_default(self):
        self.assertEqual(self.files("mirrored"), {"models/model.yml"})
        self.assertEqual([mesh[:2] for mesh in self.model("mirrored").meshes.values()],
                         [("Wall_001", "objshader"), ("Roof", "standard")])
        self.assertIn("mirrored/materials lacks Wall_001.yml, Roof.yml", self.log)

    def test_missing_materials_are_written_on_request(self):
        self.assertEqual({mesh.shader for mesh in self.model("tower").meshes.values()},
                         {"objshader"})
        self.assertEqual((self.work / "tower/materials/Wall_001.yml").read_bytes(),
                         b"maps: 2\n  map_ambient: Wall_001\n  mainTex: Wall_001\n\n"
                         b"values: 2\n  intensity: 1\n  specularity: 1\n")
        self.assertEqual(self.texels("tower", "Wall_001"),
                         [(0, 0, 255), (51, 102, 153), (255, 0, 0), (0, 255, 0)])
        self.assertEqual(set(self.texels("tower", "Roof")), {(255, 128, 0)})

    def test_float_and_lost_images_still_give_textures(self):
        self.assertEqual(self.texels("images", "deep-RGBA"), [(128, 0, 255, 51)])
        self.assertEqual(set(self.texels("images", "lost")), {(0, 0, 255)})
        self.assertRegex(self.log, r"Warning: cannot read the image '.*lost\.png'")

    def test_materials_and_textures_are_never_overwritten(self):
        self.assertEqual(self.files("kept"), {*KEPT, "models/model.yml", "materials/Wall_001.yml"})
        for name, text in KEPT.items():
            self.assertEqual((self.work / "kept" / name).read_text(), text)
        self.assertEqual(self.model("kept").meshes["Roof"].shader, "base")

    def test_edit_mode_is_exported_and_resumed(self):
        self.assertEqual(sizes(self.model("editing")), {"no_material": (4, 10)})
        self.assertEqual(self.facts["mode after export"], "EDIT")

    def test_only_uvs_outside_the_unit_square_give_a_warning(self):
        self.assertIn((3, 0), [vertex.uv for vertex in self.model("tiled").vertices])
        self.assertEqual(set(re.findall(r"object '(.*)' has UVs outside", self.log)), {"tiled"})

    def test_failures_name_the_cause_and_leave_no_file(self):
        for scene, message in [("nothing", "no selected object has faces"),
                               ("not finite", "object 'tiled' has a position"),
                               ("bad shader", "shader 'a.glsl' is not a tag"),
                               ("blocked", "model.yml: Is a directory")]:
            with self.subTest(scene):
                self.assertIn(message, self.facts[scene])
                self.assertEqual(self.files(scene), set())

    def test_command_line_takes_its_options(self):
        (self.work / "command/models").mkdir(parents=True)
        run = self.command("tower.blend", "command/models/model.yml", "--all", "--shader", "toon",
                           "--write-materials")
        self.assertEqual(run.returncode, 0, run.stderr)
        model = self.model("command")
        self.assertEqual(sizes(model), sizes(self.model("tower")) | {"no_material": (2, 1)})
        self.assertEqual({mesh.shader for mesh in model.meshes.values()}, {"toon"})
        self.assertEqual(self.texels("command", "Wall_001"), self.texels("tower", "Wall_001"))

    def test_command_line_reads_a_file_saved_in_edit_mode(self):
        run = self.command("editing.blend", "edited.yml")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual(read_model(self.work / "edited.yml"), self.model("editing"))

    def test_command_line_fails_with_a_status_and_keeps_the_old_file(self):
        (self.work / "old.yml").write_text("old")
        run = self.command("nothing.blend", "old.yml")
        self.assertEqual(run.returncode, 1)
        self.assertIn("overkill_export: error: nothing to export: no selected", run.stderr)
        self.assertEqual((self.work / "old.yml").read_text(), "old")


if __name__ == "__main__":
    unittest.main()
