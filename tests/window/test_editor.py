"""Editing a scene in the real window."""

from PIL import Image
from window_case import EMBER, MIDDLE, WindowCase, is_ready

FIRST_TREE = "  - {prefab: tree}\n"
SECOND_TREE = "  - prefab: tree  # by the gate\n    position: [-2, 0, -3]\n"
PARK = """# A park
meshkiln: 1
prefabs:
  tree:
    children:
      - {shape: cone, position: [0, 1, 0], scale: [1.3, 2, 1.3], material: {color: "#307040"}}
entities:
  - {camera: {fov: 40}, position: [0, 2.5, 8], look_at: [0, 1, 0]}
""" + FIRST_TREE + SECOND_TREE + "  - {light: sun, position: [2, 3, 0]}\n"
SECOND = 3  # the second tree's place among the entities
ADD_MENU = (91, 11)  # in narrow fonts and in wide ones


def selection(state):
    return next((entity for entity in state["entities"] if entity["selected"]), None)


class EditorTest(WindowCase):
    def open_park(self, text=PARK):
        self.file = self.folder / "park.yaml"
        self.file.write_text(text)
        state = self.open("park.yaml")
        self.send("mousemove", *map(int, state["entities"][SECOND]["on_screen"]), "click", 1)
        return self.until(lambda s: s["entities"][SECOND]["selected"] and s["handles"])

    def save(self):
        self.until(lambda s: s["modified"])
        self.send("key", "ctrl+s")
        self.until(lambda s: not s["modified"])
        return self.file.read_text()

    def drag_handle(self, name, right, down):
        before = self.viewer.state
        x, y = map(int, before["handles"][name])
        self.send("mousemove", x, y, "mousedown", 1, "mousemove", x + right, y + down, "mouseup", 1)
        return self.until(lambda s: s["models"][0]["loads"] > before["models"][0]["loads"])

    def test_delete_removes_only_its_lines_and_undo_restores_the_file(self):
        self.open_park()
        self.send("key", "Delete")
        self.assertEqual(self.save(), PARK.replace(SECOND_TREE, ""))
        self.send("key", "ctrl+z")
        self.assertEqual(self.save(), PARK)

    def test_a_move_stays_with_its_tree_and_yields_to_the_text(self):
        start = self.open_park()
        x, y = map(int, selection(start)["on_screen"])
        self.send("mousemove", x, y, "mousedown", 3, "mousemove", x + 40, y, "mouseup", 3)
        moved = self.until(lambda s: s["modified"])
        self.assertGreater(selection(moved)["position"][0], -1.9)
        self.assertEqual(moved["eye"], start["eye"])
        self.assertEqual(moved["entities"][1]["position"], [0, 0, 0])

        added = "  - {prefab: tree, position: [3, 0, 0]}\n"
        self.file.write_text(PARK.replace(FIRST_TREE, added + FIRST_TREE))
        merged = self.until(lambda s: s["entity_count"] == start["entity_count"] + 2)
        self.assertEqual(selection(merged)["position"], selection(moved)["position"])
        saved = self.save()
        self.assertIn(added, saved)
        line = next(line for line in saved.splitlines() if line.startswith("    position"))
        self.file.write_text(saved.replace(line, "    position: [-1, 0, 1]"))
        self.until(lambda s: selection(s) and selection(s)["position"] == [-1, 0, 1])

    def test_the_gizmo_snaps_and_a_tap_of_an_arrow_moves(self):
        self.open_park()
        self.send("key", "x")
        height = selection(self.drag_handle("move_y", 0, -30))["position"][1]
        self.assertTrue(height > 0 and height % 0.25 == 0, height)
        self.drag_handle("rotate_y", 40, 0)
        self.drag_handle("scale_y", 0, -20)
        self.send("key", "Right")
        self.until(lambda s: selection(s)["position"] == [-1.75, height, -3])
        self.assertRegex(self.save(), r"rotation: \[0, -?\d*[05], 0\]\n    scale: \[1, 1\.\d, 1\]")

    def test_a_world_is_built_saved_reopened_and_asked_about(self):
        self.open(str(EMBER / "ember.dae"))
        self.send("key", "p")
        self.click_widget(*ADD_MENU)
        self.click_widget(125, 38)
        self.until(lambda s: s["entity_count"] == 2 and not s["menu"])
        self.send("mousemove", *MIDDLE, "key", "ctrl+d", "key", "F2")
        self.type_line("crate")
        self.until(lambda s: selection(s)["name"] == "crate" and not s["typing"])
        self.send("key", "ctrl+s")
        self.type_line("world")
        self.until(lambda s: "Saved world.yaml" in s["notice"] and not s["typing"])
        self.send("key", "ctrl+n")
        self.until(lambda s: not s["entity_count"])
        self.send("key", "ctrl+o")
        self.until(lambda s: s["typing"])
        self.send("type", "wor\t")
        self.viewer.wait_frames()
        self.send("key", "Return")
        state = self.until(lambda s: is_ready(s) and s["entity_count"] == 3 and not s["typing"])
        self.assertEqual([e["name"] for e in state["entities"]], ["ember.dae", "cube", "crate"])
        self.until(lambda s: s["models"][0]["time"] > state["models"][0]["time"])
        self.send("mousemove", *map(int, state["entities"][2]["on_screen"]), "click", 1)
        self.until(selection)
        self.send("key", "Delete", "key", "ctrl+q")
        self.until(lambda s: s["dialog"] == "unsaved")
        self.send("key", "Return")
        self.assertEqual(self.viewer.process.wait(60), 0, self.viewer.messages())
        self.assertEqual((self.folder / "world.yaml").read_text().count("cube"), 1)

    def test_the_inspector_stays_in_place_and_loses_no_typing(self):
        metallic, roughness, emissive, texture, shader = 173, 200, 227, 281, 308  # once scrolled
        Image.new("RGB", (1, 1)).save(self.folder / "a.png")
        self.file = self.folder / "cube.yaml"
        self.file.write_text("meshkiln: 1\nentities:\n  - {shape: cube}\n")
        self.open("cube.yaml")
        self.click_widget(90, 87)
        self.until(selection)
        self.settle("mousemove", 60, 300)
        self.settle("click", "--repeat", 12, "--delay", 0, 5)
        for row in (metallic, roughness):
            self.click_widget(275, row)
        self.click_widget(267, emissive)
        self.until(lambda s: s["menu"])
        self.send("key", "Escape")
        self.until(lambda s: not s["menu"])
        self.click_widget(200, shader)
        self.until(lambda s: s["typing"])
        self.settle("type", "standard")
        self.click_widget(200, texture)
        self.send("type", "--delay", 0, "a.png")
        self.assertIn("metallic: 1, roughness: 1, shader: standard, texture: a.png}", self.save())

    def test_an_added_shape_comes_into_view_and_is_dragged_onto_a_parent(self):
        self.file = self.folder / "cube.yaml"
        self.file.write_text("meshkiln: 1\nentities:\n  - {shape: cube}\n")
        self.open("cube.yaml")
        self.click_widget(*ADD_MENU)
        self.click_widget(125, 58)
        state = self.until(lambda s: s["entity_count"] == 2 and not s["menu"])
        self.assertLess(selection(state)["on_screen"][0], 620)
        self.press_widget(90, 106)
        self.settle("mousemove", 90, 87)
        self.settle("mouseup", 1)
        self.assertIn("{shape: cube, children: [{shape: sphere, position", self.save())

    def test_a_model_that_is_rewritten_in_place_never_ends_the_viewer(self):
        content = (EMBER / "ember.dae").read_bytes()
        model = self.folder / "hero.dae"
        model.write_bytes(content)
        self.open("hero.dae")
        self.send("key", "p")
        for _ in range(200):
            model.write_bytes(content)
        model.write_bytes(content.replace(b"idle", b"rest"))
        self.until(lambda s: is_ready(s) and "idle" in self.viewer.messages())
        self.assertEqual(self.viewer.state["models"][0]["error"], "")
