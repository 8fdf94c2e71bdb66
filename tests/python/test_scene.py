"""Reading and writing a scene's values, posing it, and how long its memory lives."""

import copy
import gc
import threading
import weakref
from collections.abc import Mapping

import meshkiln
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import SEEDS, Case

EDITS = (
    lambda scene: scene.append(scene), lambda scene: scene.compute_tangents(),
    lambda scene: scene.simplify(0.5), lambda scene: scene.optimize(),
    lambda scene: scene.clips[0].resample(3000), lambda scene: scene.clips[0].trim(0, 0.5),
    lambda scene: scene.clips[0].mirror(), lambda scene: scene.reduce_clips(0.01),
    lambda scene: scene.set_root_motion("root"), lambda scene: scene.clips[0].remove(),
    lambda scene: scene.compress_textures(max_size=8),
    lambda scene: scene.merge(meshkiln.load("hero.fbx")),
)


def arrays_in(value):
    """Reads every attribute, without following references."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, (Mapping, meshkiln.Elements, tuple)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from arrays_in(item)
    elif hasattr(value, "_store"):
        for name in dir(value):
            item = None if name.startswith("_") else getattr(value, name)
            if not hasattr(item, "_index"):
                yield from arrays_in(item)


def reloaded(scene):
    return meshkiln.load(scene.to_bytes("a.glb")["a.glb"])


class ValueTest(Case):
    def setUp(self):
        super().setUp()
        self.scene = meshkiln.load("hero.dae")

    def test_streams_of_all_seeds_are_finite_and_separate(self):
        """If two streams shared memory, a loop that scales each would scale it twice."""
        count = 0
        for path in sorted(SEEDS.glob("*/*")):
            try:
                arrays = [each for each in arrays_in(meshkiln.load(path)) if each.size]
            except meshkiln.Error:
                continue
            spans = sorted((a.ctypes.data, a.nbytes) for a in arrays if a.flags.writeable)
            self.assertTrue(all(np.isfinite(each).all() for each in arrays), path)
            self.assertTrue(all(sum(a) <= b[0] for a, b in zip(spans, spans[1:])), path)
            count += len(arrays)
        self.assertGreater(count, 200)

    def test_writes_reach_the_file(self):
        mesh, node = self.scene.meshes[0], self.scene.nodes[1]
        expected = mesh.positions * 2
        mesh.positions *= 2
        mesh.colors = np.full((mesh.vertex_count, 4), 0.25)
        node.name = 'a "名"'
        node.transform.translation = np.array([1, 2, 3])
        node.metadata.extras = '{"a":1}'
        material = mesh.primitives[0].material
        material.alpha_mode = "mask"
        material.maps["base_color"].wrap = ("clamp", "mirror")
        again = reloaded(self.scene)
        assert_array_equal(again.meshes[0].positions.max(axis=0), expected.max(axis=0))
        assert_allclose(again.meshes[0].colors, 0.25, atol=0.002)
        self.assertEqual(again.nodes['a "名"'].transform.translation, (1, 2, 3))
        self.assertEqual(again.nodes['a "名"'].metadata.extras, '{"a":1}')
        material = again.materials[material.name]
        self.assertEqual(material.alpha_mode, "mask")
        self.assertEqual(material.maps["base_color"].wrap, ("clamp", "mirror"))

    def test_refused_writes(self):
        mesh, other = self.scene.meshes[0], self.scene.copy()
        for expected, target, name, value in (
                (AttributeError, mesh, "vertex_count", 10**6), (AttributeError, mesh, "nmae", ""),
                (AttributeError, self.scene.clips[0].tracks[0], "property", "rotation"),
                (ValueError, mesh, "positions", np.zeros((2, 3))), (TypeError, mesh, "name", None),
                (ValueError, mesh, "indices", mesh.indices - 0.5),
                (ValueError, self.scene.materials[0], "base_color", (1, 1, 1)),
                (ValueError, mesh.primitives[0], "material", other.materials[0]),
                (IndexError, mesh.primitives[0], "material", 99)):
            with self.subTest(name), self.assertRaises(expected):
                setattr(target, name, value)

    def test_a_broken_scene_is_refused_by_every_call(self):
        self.scene.meshes[0].indices[0] = 2**31
        for call in (*EDITS, meshkiln.Scene.pose, meshkiln.Scene.info, copy.deepcopy, reloaded):
            with self.assertRaisesRegex(meshkiln.Error, "mesh 0 .* is not valid"):
                call(self.scene)

    def test_lists(self):
        clips = self.scene.clips
        self.assertIs(clips[-1], clips[clips[-1].name])
        self.assertTrue("walk" in clips and clips[0] in clips and "fly" not in clips)
        self.assertRaises(KeyError, clips.__getitem__, "fly")
        self.assertRaises(IndexError, clips.__getitem__, len(clips))

    def test_building(self):
        scene = meshkiln.Scene()
        corners = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0]]
        mesh = scene.add_mesh(corners, [[0, 1, 2, 3]], material=scene.add_material("red"))
        scene.add_node("square", parent=scene.add_node("top"), mesh=mesh)
        scene.compute_normals()
        node = reloaded(scene).nodes["square"]
        self.assertEqual((node.parent.name, node.mesh.primitives[0].material.name), ("top", "red"))
        assert_array_equal(node.mesh.normals, [[0, 0, 1]] * 4)
        self.assertRaises(meshkiln.Error, scene.add_mesh, corners, [[0, 1, 4]])
        self.assertRaises(ValueError, scene.add_mesh, corners, [[0, 1, -1]])
        self.assertRaises(ValueError, scene.add_mesh, corners, [[0, 1, 2]], uvs=[[0, 0]])


class PoseTest(Case):
    def setUp(self):
        super().setUp()
        self.scene = meshkiln.load("hero.dae")
        self.body = next(node for node in self.scene.nodes if node.skin)

    def test_skinning_agrees_with_numpy(self):
        pose, mesh, skin = self.scene.pose("wave", 0.4), self.body.mesh, self.body.skin
        rest = mesh.positions + sum(weight * morph.position_deltas for weight, morph
                                    in zip(pose.morph_weights(self.body), mesh.morphs))
        matrices = (pose.world[skin.joints] @ skin.inverse_binds)[mesh.joints]
        expected = np.einsum("vk,vkij,vj->vi", mesh.weights, matrices, np.insert(rest, 3, 1, 1))
        assert_allclose(pose.positions(self.body), expected[:, :3], atol=1e-5)
        assert_allclose(np.linalg.norm(pose.normals(self.body), axis=1), 1, atol=1e-4)
        self.assertGreater(abs(expected[:, :3] - self.scene.pose().positions(self.body)).max(), 0.1)

    def test_blending_and_moving(self):
        pose, goal = self.scene.pose("walk", 0.2), self.scene.pose("wave", 0.4)
        start = pose.world.copy()
        pose.blend("wave", 0.4, 1, mask=np.zeros(len(start)))
        assert_array_equal(pose.world, start)
        pose.blend("wave", 0.4, 1)
        assert_array_equal(pose.rotations, goal.rotations)
        for node in self.scene.nodes:
            pose.translations[node.index] += 0 if node.parent else 5
        pose.update()
        assert_allclose(pose.bounds(), goal.bounds() + 5, atol=1e-5)
        self.assertIsNone(meshkiln.Scene().pose().bounds())

    def test_a_pose_outlives_edits_and_its_scene(self):
        pose, name = self.scene.pose("wave", 0.4), self.body.name
        expected, world = pose.positions(self.body), pose.world
        for edit in EDITS:
            edit(self.scene)
        self.assertRaises(ReferenceError, pose.sample, self.scene.clips[0])
        del self.scene, self.body
        pose.sample("wave", 0.4)
        assert_array_equal(pose.positions(name), expected)
        before = world.copy()
        del pose
        assert_array_equal(world, before)


class LifetimeTest(Case):
    def test_a_view_keeps_the_scene_until_it_is_dropped(self):
        scene = meshkiln.load("hero.dae")
        store, column = weakref.ref(scene._store), scene.meshes[0].positions[:, 1]
        expected = column.copy()
        del scene
        gc.collect()
        assert_array_equal(column, expected)
        self.assertIsNotNone(store())
        del column
        self.assertIsNone(store())

    def test_no_edit_frees_a_stream(self):
        """tests/python/run has glibc overwrite freed memory with 0xFF, which is NaN."""
        scene, arrays = meshkiln.load("hero.dae"), []
        for edit in EDITS:
            arrays += [each for each in arrays_in(scene) if each.dtype.kind == "f"]
            edit(scene)
            self.assertFalse(any(each.flags.writeable for each in arrays))
        del scene
        self.assertTrue(all(np.isfinite(each).all() for each in arrays))

    def test_objects_follow_their_lists(self):
        scene = meshkiln.load("hero.dae")
        first, last, transform = scene.clips[0], scene.clips[-1], scene.nodes[1].transform
        name, track, mesh, scale = last.name, last.tracks[0], scene.meshes[0], transform.scale
        for _ in range(2000):
            scene.add_node()
        first.remove()
        self.assertEqual((last.name, transform.scale), (name, scale))
        self.assertIs(last, scene.clips[-1])
        scene.optimize()
        for outdated in (first, track, mesh):
            self.assertRaises(ReferenceError, getattr, outdated, "index")
        self.assertRaises(ReferenceError, first.remove)

    def test_threads_take_turns_on_one_scene(self):
        scene = meshkiln.load("hero.dae")
        count = len(scene.clips)
        threads = [threading.Thread(target=lambda: [scene.clips[0].copy("a") for _ in range(25)])
                   for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(len(reloaded(scene).clips), count + 100)
