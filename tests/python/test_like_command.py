"""The package must give the command's bytes and messages."""

import json
import pickle
import warnings
from pathlib import Path

import meshkiln
from support import SEEDS, Case


class FormatTest(Case):
    def test_every_output_format(self):
        scene = meshkiln.load("hero.fbx")
        for name in ("a.glb", "a.gltf", "a.fbx", "a.obj", "a.stl", "a.ply", "a.usdz", "a.usda"):
            with self.subTest(name):
                self.assert_like_command(scene, "hero.fbx", name=name)

    def test_raw_formats_with_a_target(self):
        for name in ("raw", "raw-skin", "raw-anim-text"):
            self.assert_like_command(meshkiln.load("hero.fbx", target=name), "hero.fbx",
                                     "--to", name, name="a.bin", format=name)

    def test_every_seed_converts_or_fails_alike(self):
        seen = set()
        for path in sorted(SEEDS.glob("*/*")):
            native = self.command("convert", path, "-o", "-")
            with self.subTest(str(path)):
                try:
                    scene = meshkiln.load(path)
                    self.assertTrue(scene.to_bytes("a.glb")["a.glb"] == native.stdout)
                    seen.add(scene.source_format)
                except meshkiln.Error as error:
                    self.assertIn(str(error).partition(": ")[2], native.stderr.decode())
        self.assertLessEqual({"obj", "collada", "fbx", "md5", "glb", "bvh", "stl", "ply", "usda",
                              "usdc"}, seen)

    def test_save_writes_what_to_bytes_gives(self):
        scene = meshkiln.load(Path("hero.dae"))
        scene.save(Path("日本 語.gltf"))
        files = scene.to_bytes("日本 語.gltf")
        self.assertEqual(list(files)[0], "日本 語.gltf")
        self.assertGreater(len(files), 1)
        self.assertEqual(files, {name: Path(name).read_bytes() for name in files})

    def test_bytes_as_the_source(self):
        scene = meshkiln.load(Path("hero.dae").read_bytes(), folder=".", name="hero.dae")
        self.assert_like_command(scene, "hero.dae")

    def test_info(self):
        expected = json.loads(self.command("info", "hero.dae", "--json").stdout)
        actual = meshkiln.load("hero.dae").info()
        self.assertEqual(actual | {"file": "hero.dae"}, expected)

    def test_formats(self):
        self.assertIn(("fbx", "FBX", ["fbx"], True, True), meshkiln.formats())


class EditTest(Case):
    def test_load_options(self):
        scene = meshkiln.load("hero.dae", scale=2, up="negative_z", max_weights=1, tangents=True,
                              textures=[{"role": "emissive", "path": Path("ember.png")}],
                              texture_paths=["clips"], limits={"nodes": 1000}, alpha=None)
        self.assert_like_command(scene, "hero.dae", "--scale", "2", "--up", "-z", "--max-weights",
                                 "1", "--tangents", "--texture", "emissive=ember.png")

    def test_several_inputs(self):
        self.assert_like_command(meshkiln.load("hero.dae", clips_from=["clips/stroll.fbx"]),
                                 "hero.dae", "--clips-from", "clips/stroll.fbx")

    def test_merge_retargets_and_leaves_the_other_scene(self):
        scene, other = meshkiln.load("hero.dae"), meshkiln.load("clips/stroll.fbx")
        before = other.to_bytes("a.glb")
        pairs = scene.merge(other, clip_name="stroll")
        self.assertEqual(pairs[other.humanoid()["hips"].name], scene.humanoid()["hips"].name)
        self.assertEqual(other.to_bytes("a.glb"), before)
        self.assert_like_command(scene, "hero.dae", "clips/stroll.fbx")

    def test_a_joint_map_is_used(self):
        with self.assertWarnsRegex(meshkiln.ModelWarning, '"nothing", which the model lacks'):
            scene = meshkiln.load("hero.dae", "clips/stroll.fbx", joint_map={"@1": "nothing"})
        with self.assertWarnsRegex(meshkiln.ModelWarning, '"nobody", which the model lacks'):
            scene.merge(scene, joint_map={"@1": "nobody"})

    def test_edits(self):
        def copy(scene, suffix):
            return scene.clips["walk"].copy(f"walk{suffix}")

        for arguments, edit in {
            "--trim walk=0.1:0.5": lambda scene: scene.clips["walk"].trim(0.1, 0.5),
            "--speed walk=2": lambda scene: scene.clips["walk"].set_speed(2),
            "--loop wave": lambda scene: scene.clips["wave"].loop(),
            "--mirror walk": lambda scene: copy(scene, " mirror").mirror(),
            "--reverse walk": lambda scene: copy(scene, " reverse").reverse(),
            "--rename walk=go": lambda scene: setattr(scene.clips["walk"], "name", "go"),
            "--clip walk": lambda scene: [c.remove() for c in scene.clips if c.name != "walk"],
            "--fps 10": lambda scene: [clip.resample(10) for clip in scene.clips],
            "--tolerance 1": lambda scene: [clip.reduce(0.001) for clip in scene.clips],
            "--root-motion root": lambda scene: scene.set_root_motion("root"),
            "--root-motion root --root-path":
                lambda scene: scene.set_root_motion("root", follow_path=True),
            "--optimize": lambda scene: scene.optimize(),
            "--simplify 0.5": lambda scene: scene.simplify(0.5),
            "--texture-format jpeg":
                lambda scene: scene.compress_textures(format="jpeg", for_gltf=True),
        }.items():
            with self.subTest(arguments):
                scene = meshkiln.load("hero.dae")
                edit(scene)
                self.assert_like_command(scene, "hero.dae", *arguments.split())


class MessageTest(Case):
    def test_errors(self):
        Path("cut.fbx").write_bytes(Path("hero.fbx").read_bytes()[:5000])
        for name, status in (("missing.fbx", "io"), ("cut.fbx", "truncated"),
                             ("ember.png", "format")):
            with self.assertRaises(meshkiln.Error) as caught:
                meshkiln.load(name)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual(error.status, status)
            self.assertEqual(f"{error}\n", self.command("info", name).stderr.decode())

    def test_warnings_of_a_load_and_a_save(self):
        Path("ember.png").unlink()
        with warnings.catch_warnings(record=True, action="always") as found:
            scene = meshkiln.load("hero.dae")
            scene.save("a.stl")
        printed = self.command("convert", "hero.dae", "-o", "a.stl").stderr.decode()
        self.assertEqual([str(each.message) for each in found],
                         printed.replace(" warning:", "").splitlines())
        self.assertEqual({each.filename for each in found}, {__file__})
        self.assertEqual([each.kind for each in scene.warnings], ["missing_file"])
        self.assertGreater(len(found), 1)

    def test_a_strict_save_writes_nothing(self):
        with self.assertRaises(meshkiln.Error) as caught:
            meshkiln.load("hero.dae").save("a.stl", strict=True)
        self.assertEqual(caught.exception.status, "strict")
        self.assertFalse(Path("a.stl").exists())

    def test_an_input_is_not_overwritten(self):
        with self.assertRaises(meshkiln.Error):
            meshkiln.load("hero.fbx").copy().save("hero.fbx")

    def test_wrong_arguments(self):
        for expected, options in (
                (TypeError, {"scael": 2}), (TypeError, {"texture_paths": "clips"}),
                (TypeError, {"textures": [{"role": "normal"}]}), (TypeError, {"jobs": 1.5}),
                (ValueError, {"jobs": -1}), (ValueError, {"limits": {"nodes": 2**32}}),
                (ValueError, {"up": "w"}), (ValueError, {"format": "doc"}),
                (ValueError, {"confine": "a\0b"}), (meshkiln.Error, {"limits": {"nodes": 2}}),
                (meshkiln.Error, {"confine": "clips"})):
            with self.subTest(options), self.assertRaises(expected):
                meshkiln.load("hero.dae", **options)
