"""What the tests of the real window share. MESHKILN names the command; tools/ is on the path."""

import contextlib
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from PIL import Image
from viewer_driver import Viewer, own_display

MESHKILN = os.path.abspath(os.environ["MESHKILN"])
EMBER = Path(__file__).resolve().parents[2] / "examples" / "ember"
MIDDLE = (470, 211)  # of the picture, in a window of 640 by 400
SQUARE = "mtllib a.mtl\nv -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nusemtl paint\nf 1 2 3 4\n"


def is_ready(state, count=1):
    models = state["models"]
    return not state["loading"] and len(models) == count and all(m["loads"] for m in models)


def hue(picture):
    pixel = picture.getpixel((picture.width // 2, picture.height // 2))[:3]
    return "rgb"[pixel.index(max(pixel))] if max(pixel) - min(pixel) > 60 else "grey"


def shows_error(window):
    """Whether the picture's bottom has letters in the colour of errors."""
    footer = window.crop((300, 300, 640, 400))
    return any(r > 200 and 95 < g < 125 and 85 < b < g for r, g, b in footer.getdata())


class WindowCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.display = stack.enter_context(own_display())

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "a.obj").write_text(SQUARE)
        (self.folder / "a.mtl").write_text("newmtl paint\nKd 1 0 0\n")

    def open(self, *paths, count=None):
        self.viewer = Viewer(MESHKILN, self.display, self.folder, ["--size=640x400", *paths])
        self.addCleanup(self.viewer.close)
        self.until(lambda s: is_ready(s, count or len(paths)))
        self.send("mousemove", 630, 40, "sleep", 0.05, "mousemove", *MIDDLE)
        return self.viewer.state

    def send(self, *words):
        self.viewer.send(*words)

    def until(self, holds):
        return self.viewer.wait_until(holds)

    def drag(self, button, right, down):
        self.send("mousemove", *MIDDLE, "mousedown", button,
                  "mousemove", MIDDLE[0] + right, MIDDLE[1] + down, "mouseup", button)

    def settle(self, *words):
        """Panels look at the pointer once a frame. Any key, even one without a use, draws three."""
        self.send(*words)
        goal = self.viewer.frame_count + 3
        self.send("key", "F9")
        self.until(lambda _: self.viewer.frame_count >= goal)

    def press_widget(self, x, y):
        self.settle("mousemove", x, y)
        self.settle("mousedown", 1)

    def click_widget(self, x, y):
        self.press_widget(x, y)
        self.settle("mouseup", 1)

    def type_line(self, text):
        self.until(lambda s: s["typing"])
        self.send("type", text)
        self.send("key", "Return")

    def screenshot(self, key="F12"):
        name = f"meshkiln-{len(list(self.folder.glob('meshkiln-*.png'))) + 1:04}.png"
        self.send("key", key)
        self.until(lambda s: name in s["notice"])
        with Image.open(self.folder / name) as picture:
            return picture.convert("RGB")
