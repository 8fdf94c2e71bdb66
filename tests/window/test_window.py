"""Models in the real window, under Xvfb."""

import json
import math
import os
import shutil
import subprocess
import time

from PIL import ImageChops
from window_case import EMBER, MESHKILN, MIDDLE, SQUARE, WindowCase, hue, is_ready, shows_error


def reach(state):
    return math.dist(state["eye"], state["target"])


class WindowTest(WindowCase):
    def test_orbit_pan_zoom_and_frame(self):
        start = self.open("a.obj")
        self.drag(1, 80, 0)
        turned = self.until(lambda s: s["eye"] != start["eye"])
        self.assertLess(turned["eye"][0], start["eye"][0])
        self.assertEqual(turned["target"], start["target"])
        self.assertAlmostEqual(reach(turned), reach(start), places=3)
        self.send("keydown", "shift")
        self.drag(1, 0, 185)
        self.send("keyup", "shift")
        panned = self.until(lambda s: s["target"] != start["target"])
        self.assertGreater(panned["target"][1], start["target"][1])
        self.assertEqual(hue(self.screenshot()), "grey")
        self.send("mousemove", *MIDDLE, "click", 4)
        self.until(lambda s: reach(s) < 0.9 * reach(start))
        self.send("key", "f")
        self.until(lambda s: s["target"] == start["target"])
        self.assertEqual(hue(self.screenshot()), "r")

    def test_freelook_turns_the_head_and_flies(self):
        start = self.open("a.obj")
        self.send("key", "space")
        self.until(lambda s: s["freelook"])
        self.send("mousemove_relative", 40, 0)
        turned = self.until(lambda s: s["target"] != start["target"])
        self.assertLess(math.dist(turned["eye"], start["eye"]), 1e-4)
        self.send("keydown", "w")
        flown = self.until(lambda s: math.dist(s["eye"], start["eye"]) > 0.1)
        self.send("keyup", "w", "key", "space")
        self.assertLess(flown["eye"][2], start["eye"][2])
        self.until(lambda s: not s["freelook"])

    def test_tab_goes_through_the_cameras(self):
        (self.folder / "c.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "nodes": [{"camera": 0, "translation": [0, 1, 9]}],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]}))
        start = self.open("a.obj", "c.gltf")
        self.send("key", "Tab")
        self.until(lambda s: s["camera"] == 1 and s["eye"] == [0, 1, 9])
        self.send("key", "Tab")
        self.until(lambda s: s["camera"] == 0 and s["eye"] == start["eye"])

    def test_a_typed_path_is_imported(self):
        self.open()
        shutil.copy(self.folder / "a.obj", self.folder / "fright pg.obj")
        self.click_widget(60, 42)
        self.type_line('"fright pg.obj"')
        state = self.until(is_ready)
        self.assertEqual(state["models"][0]["name"], "fright pg.obj")
        self.assertFalse(state["freelook"])
        self.until(lambda s: not s["typing"])
        self.assertEqual(hue(self.screenshot()), "r")

    def test_keys_right_after_i_are_no_commands(self):
        self.open(str(EMBER / "ember.dae"))
        self.send("type", "--delay", 0, "ip ")
        state = self.until(lambda s: s["typing"])
        self.assertTrue(state["models"][0]["playing"])
        self.assertFalse(state["freelook"])

    def test_a_tiny_window_and_deleting_the_last_model(self):
        self.open("a.obj")
        self.send("key", "h")
        self.send("search", "--name", "meshkiln", "windowsize", 1, 1)
        self.send("mousemove", 0, 0)
        self.assertEqual(self.screenshot("shift+F12").size, (1, 1))
        self.send("key", "Delete")
        self.until(lambda s: not s["models"])

    def test_two_models_play_different_clips_on_one_timeline(self):
        self.open(str(EMBER / "ember.dae"), str(EMBER / "ember.dae"))
        self.send("key", "bracketright")
        state = self.until(lambda s: [m["clip"] for m in s["models"]] == ["idle", "walk"])
        self.send("key", "period")
        held = self.until(lambda s: not s["models"][1]["playing"])
        self.assertFalse(held["models"][0]["playing"])
        self.assertGreater(state["models"][1]["position"][0], 0.5)

    def test_the_menu_pauses_resumes_and_exits(self):
        self.open(str(EMBER / "ember.dae"))
        self.send("key", "Escape")
        paused = self.until(lambda s: s["paused"])
        self.screenshot()
        self.assertEqual(self.viewer.state["models"][0]["time"], paused["models"][0]["time"])
        self.send("key", "Escape")
        self.until(lambda s: s["models"][0]["time"] != paused["models"][0]["time"])
        self.send("key", "Escape")
        self.until(lambda s: s["paused"])
        self.viewer.wait_frames()
        self.press_widget(345, 211)
        self.send("mouseup", 1)
        self.assertEqual(self.viewer.process.wait(60), 0, self.viewer.messages())

    def test_a_save_a_broken_save_and_a_repair(self):
        self.open("a.obj")
        self.send("click", 5)
        self.assertEqual(hue(self.screenshot()), "r")
        start = self.viewer.state
        (self.folder / "a.mtl").write_text("newmtl paint\nKd 0 1 0\n")
        self.until(lambda s: s["models"][0]["loads"] > start["models"][0]["loads"])
        self.assertEqual(hue(self.screenshot()), "g")
        (self.folder / "a.obj").write_text(SQUARE + "f 1 2 9\n")
        self.until(lambda s: "a.obj:8" in s["models"][0]["error"])
        self.assertEqual(hue(self.screenshot()), "g")
        self.assertIn("a.obj:8", self.viewer.messages())
        self.assertTrue(shows_error(self.screenshot("shift+F12")))
        (self.folder / "b.mtl").write_text("newmtl paint\nKd 0 0 1\n")
        (self.folder / "new").write_text(SQUARE.replace("a.mtl", "b.mtl"))
        (self.folder / "new").rename(self.folder / "a.obj")
        state = self.until(lambda s: not s["models"][0]["error"])
        self.assertEqual(hue(self.screenshot()), "b")
        self.assertEqual(state["eye"], start["eye"])
        self.assertTrue(state["models"][0]["selected"])

    def test_a_model_is_selected_moved_and_exported(self):
        self.open("a.obj")
        self.send("mousemove", 630, 40, "click", 1)
        self.until(lambda s: not s["models"][0]["selected"])
        self.send("mousemove", *MIDDLE, "click", 1)
        self.until(lambda s: s["models"][0]["selected"])
        self.send("key", "Prior")
        x, y, z = self.until(lambda s: s["models"][0]["position"][1] > 0)["models"][0]["position"]
        self.send("key", "ctrl+e")
        self.type_line("world.glb")
        self.until(lambda s: "Wrote world.glb" in s["notice"])
        info = subprocess.check_output([MESHKILN, "info", "--json", self.folder / "world.glb"])
        self.assertLess(math.dist(json.loads(info)["bounds"]["min"], [x - 1, y, z]), 1e-4)

    def test_each_overlay_changes_the_picture(self):
        self.open(str(EMBER / "ember.dae"))
        self.send("key", "p")
        self.until(lambda s: not s["models"][0]["playing"])
        plain = self.screenshot()
        for key in ("z", "b", "n", "g", "l"):
            self.send("key", key)
            self.assertIsNotNone(ImageChops.difference(plain, self.screenshot()).getbbox(), key)
            self.send("key", key)
        self.assertIsNone(ImageChops.difference(plain, self.screenshot()).getbbox())

    def test_a_still_scene_stops_drawing(self):
        self.open("a.obj")
        counts = [-1, self.viewer.frame_count]
        while counts[-1] != counts[-2] and len(counts) < 40:
            time.sleep(0.5)
            counts.append(self.viewer.frame_count)
        self.assertEqual(counts[-1], counts[-2])

    def test_without_a_display_it_points_to_render(self):
        bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
        result = subprocess.run([MESHKILN, "view"], env=bare, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("meshkiln render", result.stderr)
