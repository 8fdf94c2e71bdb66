"""What the installed wheel holds, and its page of the manual."""

import contextlib
import importlib.metadata
import io
import re
import subprocess
import sys
from pathlib import Path

import meshkiln
from support import PROJECT, SEEDS, Case

PACKAGE = Path(meshkiln.__file__).parent
EXAMPLES = re.findall(r"^```python\n(.*?)^```$", (PROJECT / "docs" / "python.md").read_text(),
                      re.M | re.S)

# Loads the library's optional parts, and prints the files that this added to the process.
LIST_LIBRARIES = """
import ctypes, numpy, sys
def mapped():
    return {line.split()[-1] for line in open("/proc/self/maps")
            if ".so" in line and ".cpython-" not in line}
before = mapped()
import meshkiln
meshkiln.load(sys.argv[1]).to_bytes("a.glb", compress=True)
assert meshkiln.load(sys.argv[2]).images[0].decode().size
print(*mapped() - before)
"""

TYPED = """
import meshkiln
scene = meshkiln.load("a.fbx", up="z", limits={"nodes": 9})
scene.clips["walk"].copy("b").trim(0, 1)
reveal_type(scene.nodes[0].mesh)
reveal_type(scene.meshes[0].positions.dtype)
scene.save("a.glb", quantise=True)
scene.materials[0].alpha_mode = "glass"
"""


class WheelTest(Case):
    def test_the_manual(self):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec("".join(EXAMPLES), {})
        self.assertIn(output.getvalue().splitlines()[-1], EXAMPLES[-1])
        for name, options in (("web.glb", ["--web"]), ("hero.raw", [])):
            self.assertTrue(Path(name).read_bytes()
                            == self.converted(name, "hero.fbx", *options)[name], name)

    def test_it_loads_only_its_own_libraries(self):
        listed = subprocess.check_output([sys.executable, "-c", LIST_LIBRARIES, *(
            SEEDS / "gltf" / name for name in ("draco.glb", "webp.glb"))], text=True)
        paths = set(map(Path, listed.split()))
        self.assertLessEqual({"libmeshkiln-draco.so", "libwebp.so.7"}, {p.name for p in paths})
        self.assertLessEqual({p.name.split(".")[0] for p in paths if p.parent != PACKAGE / "lib"},
                             {"libstdc++", "libgcc_s"})

    def test_it_is_installed_with_its_licences(self):
        self.assertNotIn(PROJECT, PACKAGE.parents)
        self.assertEqual(importlib.metadata.version("meshkiln"), meshkiln.__version__)
        licences = " ".join(path.name for path in importlib.metadata.files("meshkiln")
                            if path.parent.name == "licenses").replace("zlib", "libz")
        for path in (PACKAGE / "lib").iterdir():
            if not path.name.startswith("libmeshkiln"):
                self.assertIn(re.search("lib[a-z]+", path.name)[0], licences)

    def test_a_type_checker_sees_the_hints(self):
        lines = subprocess.run(
            [sys.executable, "-m", "mypy", "--strict", "--enable-incomplete-feature=Unpack",
             "--cache-dir=/dev/null", "-c", TYPED], capture_output=True, text=True).stdout
        self.assertIn('"Union[meshkiln._model.Mesh, None]"', lines)
        self.assertIn("floating[numpy._typing._32Bit]", lines)
        self.assertEqual(re.findall(r":(\d+): error", lines), ["7", "8"], lines)
