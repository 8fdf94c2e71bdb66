"""Scene files in the real window: editing them while they are shown."""

import math
import os

from window_case import MIDDLE, WindowCase, hue, is_ready, shows_error

SHADER = """#shader vertex
#version 410
layout(location = 0) in vec4 position;
uniform mat4 m2w;
layout(std140) uniform OK_Matrices { mat4 projection; mat4 view; };
void main() { gl_Position = projection * view * m2w * position; }
#shader fragment
#version 410
uniform float green = 0;
out vec4 pixel;
void main() { pixel = vec4(1 - green, green, 0, 1); }
"""
MODEL = """vertices: 3
v: -2 -2 0  0 0 1  0 0  255 255 255 255
v: 2 -2 0  0 0 1  0 0  255 255 255 255
v: 0 2 0  0 0 1  0 0  255 255 255 255
meshes: 1
mesh: a
material: paint
shader: flat
triangles: 1
t: 0 1 2
"""
MATERIAL = "maps: 1\nunused: dot\nvalues: 1\ngreen: 0\n"
STILL = "velocity: 0 0 0\nangleVelocity: 0 0 0\n"
CAMERA = ("camera: {}\nposition: 0 0 -5\nrotation: 0 {} 0\n" + STILL
          + "mode: {}\nfov: 60\nnearClip: .1\nfarClip: 100\n")
SCENE = ("cameras: 2\n" + CAMERA.format("a", 0, "freelook") + CAMERA.format("b", 90, "orbital")
         + "entities: 1\nentity: e\nmodel: sail\nposition: 0 0 0\nrotation: 0 0 0\nscale: 1 1 1\n"
         + STILL + "pointlights: 0\nhasSun: 0\nrelations: 0\n")
DOT = bytes([0, 0, 2, *[0] * 9, 1, 0, 1, 0, 24, 0, 1, 2, 3])  # a TGA file
PROJECT = {"config.yml": "GLVersionMajor: 4\nClearColor: .5 .5 .5 1\nPanSensitivity: 0.05\n",
           "assets/shaders/flat.glsl": SHADER, "assets/materials/paint.yml": MATERIAL,
           "assets/models/sail.yml": MODEL, "assets/scenes/demo1.yml": SCENE}


def work_of(state):
    return (state["shaders_made"], state["textures_made"], state["meshes_made"],
            state["models"][0]["models_read"])


def colours_in_middle(picture):
    x, y = picture.width // 2, picture.height // 2
    return set(picture.crop((x - 12, y - 12, x + 12, y + 12)).getdata())


class SceneTest(WindowCase):
    def write(self, name, content):
        """A file that is dated now would be read twice, in case it was still being written."""
        path, draft = self.folder / name, self.folder / "draft"
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.write_count = getattr(self, "write_count", 0) + 1
        os.utime(draft, (self.write_count, self.write_count))
        draft.rename(path)

    def open_project(self):
        for name, content in PROJECT.items():
            self.write(name, content)
        self.write("assets/textures/dot.tga", DOT)
        self.open(count=1)
        self.assertEqual(hue(self.screenshot()), "r")

    def reload_by(self, action):
        """Returns how many shaders, textures and meshes were made, and how many models read."""
        before = self.viewer.state
        action()
        after = self.until(
            lambda s: is_ready(s) and s["models"][0]["loads"] > before["models"][0]["loads"])
        return tuple(new - old for new, old in zip(work_of(after), work_of(before)))

    def save(self, name, content):
        return self.reload_by(lambda: self.write(name, content))

    def test_a_shader_is_edited_broken_and_repaired(self):
        self.open_project()
        name = "assets/shaders/flat.glsl"
        self.assertEqual(self.save(name, SHADER.replace("1 - green, green, 0", "0, 0, 1")),
                         (1, 0, 0, 0))
        self.assertEqual(hue(self.screenshot()), "b")
        self.save(name, SHADER.replace("1 - green", "grene"))
        self.assertTrue(all(r == b > g for r, g, b in colours_in_middle(self.screenshot())))
        self.assertIn("flat.glsl:11: ", self.viewer.messages())
        self.assertTrue(shows_error(self.screenshot("shift+F12")))
        self.save(name, SHADER)
        self.assertEqual(hue(self.screenshot()), "r")
        self.assertIn("in order again", self.viewer.messages())

    def test_a_material_is_edited_broken_and_repaired(self):
        self.open_project()
        name = "assets/materials/paint.yml"
        self.assertEqual(self.save(name, MATERIAL.replace("green: 0", "green: 1")), (0, 0, 0, 0))
        self.assertEqual(hue(self.screenshot()), "g")
        self.save(name, MATERIAL.replace("green: 0", "green: much"))
        self.assertEqual(colours_in_middle(self.screenshot()), {(255, 0, 255), (255, 255, 0)})
        self.assertIn("paint.yml:4: ", self.viewer.messages())
        self.save(name, MATERIAL)
        self.assertEqual(hue(self.screenshot()), "r")

    def test_a_scene_is_edited_broken_and_repaired(self):
        self.open_project()
        name = "assets/scenes/demo1.yml"
        moved = SCENE.replace("sail\nposition: 0", "sail\nposition: 3")
        self.assertEqual(self.save(name, moved), (0, 0, 0, 0))
        self.assertEqual(hue(self.screenshot()), "grey")
        self.write(name, SCENE.replace("entities: 1", "entities: 2"))
        self.until(lambda s: "demo1.yml:20: " in s["models"][0]["error"])
        self.assertEqual(hue(self.screenshot()), "grey")
        self.save(name, SCENE)
        self.assertEqual(self.viewer.state["models"][0]["error"], "")
        self.assertEqual(hue(self.screenshot()), "r")

    def test_a_model_that_is_saved_is_all_that_is_read(self):
        self.open_project()
        self.assertEqual(self.save("assets/models/sail.yml", MODEL.replace("0 2 0 ", "0 -1 0 ")),
                         (0, 0, 1, 1))
        self.assertEqual(hue(self.screenshot()), "grey")

    def test_keys_1_to_4_each_reload_their_kind(self):
        self.open_project()
        self.save("assets/shaders/flat.glsl", SHADER.replace(
            "out vec4", "uniform sampler2D unused;\nout vec4").replace(
            "green, 0,", "green, texture(unused, vec2(0)).b,"))
        for key, work in {"1": (1, 0, 0, 0), "2": (0, 1, 0, 0), "3": (0, 0, 1, 1)}.items():
            self.assertEqual(self.reload_by(lambda: self.send("key", key)), work, key)
        self.drag(1, 200, 0)
        self.assertEqual(hue(self.screenshot()), "grey")
        self.send("key", "4")
        self.assertEqual(hue(self.screenshot()), "r")

    def test_overkills_cameras_are_steered_and_change_their_mode(self):
        self.open_project()
        self.assertEqual(self.viewer.state["eye"], [0, 0, 5])
        self.send("keydown", "w")
        state = self.until(lambda s: s["eye"][2] < 4.9)
        self.send("keyup", "w", "key", "Tab")
        self.assertEqual(state["eye"][:2], [0, 0])
        self.until(lambda s: s["camera"] == 2 and math.dist(s["eye"], (5, 0, 0)) < 1e-6)
        self.send("mousemove", *MIDDLE, "key", "space")
        self.until(lambda s: s["camera"] == 2 and math.dist(s["eye"], (0, 0, 5)) < 1e-6)

    def test_a_scene_of_our_own_is_edited_and_draws_a_prefab_once(self):
        head = ("meshkiln: 1\nshadows: false\nprefabs: {ball: {shape: sphere, material: paint}}\n"
                "materials: {paint: {color: red}}\nentities:\n- {camera: , position: [0, 0, 4]}\n")
        self.write("a.yaml", head + "- prefab: ball\n")
        draws = self.open("a.yaml")["draws"]
        self.assertEqual(hue(self.screenshot()), "r")
        many = head + "".join(f"- {{prefab: ball, position: [{i}, 0, 0]}}\n" for i in range(50))
        self.assertEqual(self.save("a.yaml", many.replace("red", "blue")), (0, 0, 0, 0))
        self.assertEqual(hue(self.screenshot()), "b")
        self.assertEqual(self.viewer.state["draws"], draws)
        self.write("a.yaml", many.replace("color", "colour"))
        self.until(lambda s: 'a.yaml:4: "colour"' in s["models"][0]["error"])
        self.assertEqual(hue(self.screenshot()), "b")
        self.save("a.yaml", many)
        self.assertEqual(hue(self.screenshot()), "r")
