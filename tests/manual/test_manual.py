"""Follows each page of the manual. MESHKILN names the command, and tools/ is on the path.

A block marked sh is run. One marked yaml or glsl is saved under the name in its first line's
comment, or without one is added to the file before it.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from viewer_driver import Viewer, own_display

MESHKILN = Path(os.environ["MESHKILN"]).resolve()
PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
EXPECTED_WARNINGS = ("the scene is converted", "only a file's first clip is baked",
                     "UsdPreviewSurface has no specular")


def copy_examples(folder):
    """Ember is used for every model that the manual names."""
    ember = PROJECT / "examples" / "ember"
    (folder / "examples").symlink_to(PROJECT / "examples")
    for name in ("hero.fbx", "hero.dae", "ember.png", "clips/stroll.fbx", "clips/ember.png",
                 "assets/hero.dae", "assets/ember.png"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(ember / f"ember{Path(name).suffix}", folder / name)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class ManualTest(unittest.TestCase):
    def view(self, folder, arguments):
        with own_display() as display:
            viewer = Viewer(str(MESHKILN), display, folder, arguments)
            try:
                state = viewer.wait_until(lambda s: s["models"] and not s["loading"] and s["draws"])
            finally:
                viewer.close()
        self.assertEqual(state["models"][0]["error"], "")
        return viewer.messages()

    def run_line(self, folder, line):
        words = line.partition("#")[0].split()
        if words[:2] == ["meshkiln", "view"]:
            return self.view(folder, words[2:])
        path = f"{MESHKILN.parent}:{os.environ['PATH']}"
        result = subprocess.run(line, shell=True, cwd=folder, env=os.environ | {"PATH": path},
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        if "-o" in words:
            self.assertTrue((folder / words[words.index("-o") + 1]).stat().st_size)
        return result.stderr

    def follow(self, folder, blocks):
        count = 0
        for language, text in blocks:
            if language in ("yaml", "glsl"):
                title = re.match(r"(?:#|//) (\S+)\n", text)
                if title:
                    saved = folder / title[1]
                with saved.open("w" if title else "a") as file:
                    file.write(text)
            for line in text.splitlines() if language == "sh" else ():
                count += 1
                with self.subTest(line):
                    for warning in re.findall("warning: (.*)", self.run_line(folder, line)):
                        self.assertTrue(warning.startswith(EXPECTED_WARNINGS), warning)
        return count

    def test_every_command_works(self):
        counts = {}
        for page in PAGES:
            with tempfile.TemporaryDirectory() as name:
                copy_examples(Path(name))
                counts[page.name] = self.follow(Path(name), BLOCK.findall(page.read_text()))
        for name in ("README.md", "recipes.md", "scenes.md", "shaders.md"):
            self.assertTrue(counts[name], name)

    def test_ci_runs_the_make_commands_of_the_readme(self):
        commands = re.findall(r"^    (make \w+)", PAGES[0].read_text(), re.M)
        self.assertTrue(commands)
        self.assertLessEqual(set(commands), set((PROJECT / ".ci" / "run").read_text().splitlines()))

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
