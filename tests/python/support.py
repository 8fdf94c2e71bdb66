import contextlib
import os
import shutil
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import meshkiln

PROJECT = Path(__file__).resolve().parents[2]
SEEDS = PROJECT / "fuzz" / "seeds"
COPIES = {"hero.fbx": "ember.fbx", "hero.dae": "ember.dae", "ember.png": "ember.png"}


class Case(unittest.TestCase):
    """Runs in an empty folder, with copies of the example character."""

    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        self.enterContext(warnings.catch_warnings(action="ignore", category=meshkiln.ModelWarning))
        Path("clips").mkdir()
        for name, source in COPIES.items():
            shutil.copy(PROJECT / "examples" / "ember" / source, name)
        self.command("convert", "hero.fbx", "--clip", "walk", "-o", "clips/stroll.fbx")

    def command(self, *arguments):
        return subprocess.run([os.environ["MESHKILN"], *arguments], capture_output=True)

    def converted(self, name, *arguments):
        """The files that the command writes, by name."""
        with tempfile.TemporaryDirectory(dir=".") as folder:
            result = self.command("convert", *arguments, "-o", Path(folder, name))
            self.assertEqual(result.returncode, 0, result.stderr)
            return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    def assert_like_command(self, scene, *arguments, name="out.glb", **options):
        self.assertTrue(scene.to_bytes(name, **options) == self.converted(name, *arguments),
                        f"{name} differs from the command's for {arguments}")
