"""Uses the Windows zip under Wine. MESHKILN names the native command; tools/ is on the path."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from PIL import Image, ImageChops, ImageStat
from viewer_driver import Viewer
from windows_case import (EMBER, INSTALLED, MESHKILN, MINGW, NATIVE, PROJECT, WindowsCase,
                          windows_path, wine)

PAGE = (PROJECT / "docs" / "windows.md").read_text()
SQUARE = "mtllib a.mtl\nv -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0\nusemtl paint\nf 1 2 3 4\n"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
HEADERS = sorted(path.name for path in (PROJECT / "include" / "meshkiln").glob("*.h"))


def document_of(glb):
    return json.loads(glb[20:20 + int.from_bytes(glb[12:16], "little")])


def picture_of(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


class Conversion(WindowsCase):
    def test_the_game_corpus_gives_the_native_outputs(self):
        command = shlex.join(["wine", MESHKILN, "convert", "{in}", "-o", "{out}"])
        comparer = Path(__file__).with_name("same_as_native.py")
        done = subprocess.run([sys.executable, "-B", comparer, NATIVE, command], cwd="/")
        self.assertEqual(done.returncode, 0)

    def test_other_formats_have_the_native_bytes(self):
        self.copy_ember("a.dae")
        for name in ("a.obj", "a.stl", "a.ply", "a.usdz", "a.gltf", "a.cbor"):
            with self.subTest(name):
                self.native("convert", "a.dae", "-o", name)
                expected = self.read(name)
                (self.folder / name).unlink()
                self.meshkiln("convert", "a.dae", "-o", name)
                self.assertTrue(self.read(name) == expected)

    def test_web_gives_webp_and_meshopt(self):
        glb = self.meshkiln("convert", self.copy_ember("a.dae").name, "--web", "--to=glb", "-o-")
        self.assertLessEqual({"EXT_texture_webp", "EXT_meshopt_compression"},
                             set(document_of(glb.stdout)["extensionsUsed"]))

    def test_a_tiff_texture_is_decoded(self):
        Image.open(EMBER / "ember.png").save(self.folder / "a.tif", compression="tiff_lzw")
        self.write("a.obj", SQUARE)
        self.write("a.mtl", "newmtl paint\nmap_Kd a.tif\n")
        ours, native = (run("convert", "a.obj", "--to=glb", "-o-").stdout
                        for run in (self.meshkiln, self.native))
        self.assertEqual(document_of(ours)["images"][0]["mimeType"], "image/png")
        self.assertTrue(ours == native)

    def test_draco_is_decoded(self):
        self.write("a.glb", (PROJECT / "fuzz/seeds/gltf/draco.glb").read_bytes())
        words = ("convert", "a.glb", "--to=obj", "-o-")
        self.assertRegex(self.native(*words).stdout, b"\nf ")
        self.assertEqual(self.meshkiln(*words).stdout, self.native(*words).stdout)

    def test_the_standard_streams_are_binary(self):
        glb = self.native("convert", self.copy_ember("a.dae"), "--to=glb", "-o-").stdout
        self.assertTrue(b"\r\n" in glb and b"\x1a" in glb)
        words = ("convert", "-", "--to=glb", "-o-")
        self.assertTrue(self.meshkiln(*words, stdin=glb).stdout ==
                        self.native(*words, stdin=glb).stdout)

    def test_obj2jgr_gives_the_native_bytes(self):
        plots = [self.run_program(*program, "20", "30", "0", stdin=TRIANGLE.encode()).stdout
                 for program in (["wine", INSTALLED / "obj2jgr.exe"],
                                 [Path(NATIVE).with_name("obj2jgr")])]
        self.assertEqual(*plots)

    def test_text_in_other_encodings(self):
        for encoding, name in (("Shift_JIS", "立方体"), ("windows-1251", "куб"), ("GBK", "立方"),
                               ("ISO-8859-2", "łuk"), ("UTF-16BE", "a😀"), ("UTF-16LE", "a😀")):
            with self.subTest(encoding):
                self.write("a.obj", f"o {name}\n{TRIANGLE}".encode(encoding))
                glb = self.meshkiln("convert", "a.obj", "--encoding", encoding, "--to=glb", "-o-")
                self.assertEqual(document_of(glb.stdout)["nodes"][0]["name"], name)
        self.write("a.obj", b"\no \x81 \n" + TRIANGLE.encode())
        self.assertRegex(self.meshkiln("info", "a.obj", "--encoding=CP932", status=1).stderr,
                         "a.obj:2: .* not valid CP932")
        self.meshkiln("info", "a.obj", "--encoding=CP12345", status=2)


class Paths(WindowsCase):
    def test_spaces_japanese_letters_and_a_drive(self):
        model = windows_path(self.copy_ember("勇者 one/勇者.dae"))
        self.meshkiln("convert", model, "--strict", "-o", "勇者 one\\出力 1.glb", "--depfile=d")
        self.assertIn("bufferView", document_of(self.read("勇者 one/出力 1.glb"))["images"][0])
        self.assertRegex(self.read("d").decode(), r"(?s)^勇者\\ one/出力\\ 1.glb: .* C:/.*/ember.png")
        self.assertIn("無い.fbx: cannot read", self.meshkiln("info", "無い.fbx", status=1).stderr)

    def test_a_path_longer_than_max_path(self):
        folder = "/".join(["長い" * 25] * 7)
        self.copy_ember(f"{folder}/a.dae")
        self.meshkiln("batch", folder, "--strict", "-o", f"{folder}/out")
        self.assertIn("bufferView", document_of(self.read(f"{folder}/out/a.glb"))["images"][0])

    def test_a_texture_with_a_drive_is_found_unless_reading_is_confined(self):
        texture = self.write("far/away/b.png", (EMBER / "ember.png").read_bytes())
        self.write("model/a.obj", SQUARE)
        self.write("model/a.mtl", f"newmtl paint\nmap_Kd {windows_path(texture)}\n")
        words = ("convert", "model\\a.obj", "-o", "a.glb")
        self.assertNotIn("not found", self.meshkiln(*words).stderr)
        self.assertRegex(self.meshkiln(*words, "--confine=MODEL").stderr, "b.png.* not found")

    def test_wildcards(self):
        for name in ("clips/run.fbx", "clips/歩く.FBX", "clips/Idle.fbx", "clips/not.dae"):
            self.copy_ember(name)
        for pattern, names in (("clips\\*.fbx", "Idle run 歩く"), ("CL?PS/r*", "run"),
                               (windows_path(self.folder) + "\\*\\??.fbx", "歩く")):
            self.meshkiln("bake", pattern, "out.json")
            clips = json.loads(self.read("out.json"))["animations"]
            self.assertEqual([Path(clip["name"]).stem for clip in clips], names.split())
        self.assertIn("no file matches", self.meshkiln("info", "clips\\*.obj", status=1).stderr)

    def test_patterns_for_clips_match_as_they_do_natively(self):
        self.copy_ember("a.dae")
        for pattern in ("w*", "[a-j]*e", "[!w]???", "*a\\v*"):
            words = ("convert", "a.dae", "--clip", pattern, "--to=glb", "-o-")
            documents = [document_of(run(*words).stdout) for run in (self.meshkiln, self.native)]
            self.assertEqual(*([clip["name"] for clip in d["animations"]] for d in documents))

    def test_an_input_is_protected_under_another_spelling(self):
        self.write("a.obj", TRIANGLE)
        self.meshkiln("convert", "a.obj", "-o", windows_path(self.folder / "A.OBJ"), status=1)
        self.assertEqual(self.read("a.obj").decode(), TRIANGLE)

    def test_an_open_file_is_replaced_if_its_program_allows(self):
        self.compile("hold", """
            #include <stdio.h>
            #include <windows.h>
            int wmain(int, wchar_t **argv) {
                CreateFileW(L"a.glb", GENERIC_READ, _wtoi(argv[1]), NULL, OPEN_EXISTING, 0, NULL);
                puts("open"), fflush(stdout), getchar();
                return 0;
            }""")
        self.write("a.obj", TRIANGLE)
        for sharing, status, start in (("7", 0, b"glTF"), ("1", 1, b"old!")):
            self.write("a.glb", "old!")
            with subprocess.Popen(["wine", "hold.exe", sharing], cwd=self.folder,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
                holder.stdout.readline()
                done = self.meshkiln("convert", "a.obj", "-o", "a.glb", status=status)
            self.assertEqual("Another program has the file open" in done.stderr, bool(status))
            self.assertEqual(self.read("a.glb")[:4], start)
            self.assertEqual(sorted(os.listdir(self.folder)),
                             ["a.glb", "a.obj", "hold.cpp", "hold.exe"])


class Batch(WindowsCase):
    def test_one_bad_file_fails_alone(self):
        self.copy_ember("in/勇者.dae")
        self.write("in/sub/b.obj", TRIANGLE)
        self.write("in/bad.obj", "v 0 0 0\nf 1 2 3\n")
        words = ("batch", "in\\", "-o", "out", "--jobs=2", "--report=-")
        done = self.meshkiln(*words, status=1)
        self.assertRegex(done.stderr, "bad.obj:2: .*\n2 done, 0 up to date, 1 failed")
        records = sorted(map(json.loads, done.stdout.splitlines()), key=lambda r: r["output"])
        self.assertEqual([(r["output"], r["status"], len(r["messages"])) for r in records],
                         [("out/bad.glb", "failed", 1), ("out/sub/b.glb", "done", 0),
                          ("out/勇者.glb", "done", 0)])
        self.assertIn("0 done, 2 up to date", self.meshkiln(*words, status=1).stderr)

    def test_temporary_files_that_a_killed_process_left_are_removed(self):
        self.write("a.obj", TRIANGLE)
        old = self.write("out/.meshkiln-8-h00000000-0.tmp", "")
        os.utime(old, (1e9, 1e9))
        recent = self.write("out/.meshkiln-8-h00000000-1.tmp", "")
        self.meshkiln("batch", "*.obj", "-o", "out")
        self.assertEqual([old.exists(), recent.exists()], [False, True])

    def test_a_list_on_standard_input_stays_below_the_output_folder(self):
        lines = [windows_path(self.write("in/a.obj", TRIANGLE)), "in\\..\\in\\a.obj"]
        self.meshkiln("batch", "--files-from=-", "-o", "out", stdin="\r\n".join(lines).encode())
        self.assertEqual({str(p.relative_to(self.folder)) for p in self.folder.rglob("*.glb")},
                         {"out/in/a.glb", f"out/{self.folder.name}/in/a.glb"})

    def test_names_that_differ_only_in_case_get_separate_outputs(self):
        self.write("in/cube.obj", TRIANGLE)
        self.copy_ember("in/Cube.dae")
        self.meshkiln("batch", "in", "-o", "out")
        self.assertEqual(sorted(p.name for p in self.folder.glob("out/*.glb")),
                         ["Cube.dae.glb", "cube.obj.glb"])


class Pictures(WindowsCase):
    def test_a_thumbnail_looks_like_the_native_one(self):
        self.copy_ember("勇者 '1'.dae")
        words = ("render", "勇者 '1'.dae", "--size", "160x160", "-o")
        self.meshkiln(*words, "a.png")
        self.native(*words, "b.png")
        ours, native = picture_of(self.read("a.png")), picture_of(self.read("b.png"))
        self.assertGreater(min(ImageStat.Stat(native).stddev), 10)
        self.assertLess(max(ImageStat.Stat(ImageChops.difference(ours, native)).mean), 0.5)

    def test_arguments_reach_the_renderer_as_they_are(self):
        self.write("a.obj", TRIANGLE)
        name = 'a "b\\" c\\'
        done = self.meshkiln("render", "a.obj", "-o", "a.png", "--size", name, status=2)
        self.assertIn(f'was given "{name}"', done.stderr)

    def test_a_video_goes_to_the_ffmpeg_on_the_path(self):
        self.compile("ffmpeg", """
            #include <fcntl.h>
            #include <io.h>
            #include <stdio.h>
            int wmain(int argc, wchar_t **argv) {
                FILE *out = _wfopen(argv[argc - 1] + sizeof "file:" - 1, L"wb");
                _setmode(0, _O_BINARY);
                for (int c = getchar(); c != EOF; c = getchar()) putc(c, out);
                return 0;
            }""")
        self.write("a.obj", TRIANGLE)
        words = ("render", "a.obj", "--size=32x32", "--frames=3", "-o", windows_path(
            self.folder / "a.mp4"))
        self.assertIn("not on the PATH", self.meshkiln(*words, status=1).stderr)
        self.addCleanup(Path(shutil.move(self.folder / "ffmpeg.exe", INSTALLED)).unlink)
        self.meshkiln(*words)
        self.assertEqual(self.read("a.mp4").count(b"00dc" + (4096).to_bytes(4, "little")), 3)


class Window(WindowsCase):
    def open(self, *arguments):
        launcher = self.write("launch", f'#!/bin/sh\nexec wine {shlex.quote(MESHKILN)} "$@"\n')
        launcher.chmod(0o755)
        viewer = Viewer(str(launcher), os.environ["DISPLAY"], self.folder, list(arguments))
        self.addCleanup(viewer.close)
        viewer.wait_until(lambda s: s["models"] and not s["loading"] and s["draws"])
        self.assertEqual(viewer.state["models"][0]["error"], "")
        return viewer

    def middle_color(self, viewer, number):
        name = f"meshkiln-{number:04}.png"
        viewer.send("mousemove", 500, 250, "key", "F12")
        viewer.wait_until(lambda s: name in s["notice"])
        picture = picture_of(self.read(name))
        pixel = picture.getpixel((picture.width // 2, picture.height // 2))
        return "rgb"[pixel.index(max(pixel))]

    def test_a_saved_file_is_reloaded(self):
        self.write("四角 1/a.obj", SQUARE)
        self.write("四角 1/a.mtl", "newmtl paint\nKd 1 0 0\n")
        viewer = self.open("--size=640x400", "四角 1\\*.obj")
        self.assertEqual(self.middle_color(viewer, 1), "r")
        loads = viewer.state["models"][0]["loads"]
        self.write("四角 1/a.mtl", "newmtl paint\nKd 0 0 1\n")
        viewer.wait_until(lambda s: s["models"][0]["loads"] > loads and not s["loading"])
        self.assertEqual(self.middle_color(viewer, 2), "b")

    def test_the_commands_of_the_manual(self):
        shutil.copytree(INSTALLED / "examples", self.folder / "examples")
        self.copy_ember("hero.fbx")
        self.copy_ember("clips/stroll.fbx")
        for line in re.search(r"```bat\n(.*?)```", PAGE, re.S)[1].splitlines():
            with self.subTest(line):
                if line.startswith("meshkiln view"):
                    self.open(*line.split()[2:])
                    continue
                before = set(self.folder.rglob("*"))
                self.write("line.bat", f"@{line}\r\n@exit %errorlevel%\r\n")
                self.run_program("wine", "cmd", "/c", "line.bat")
                (self.folder / "line.bat").unlink()
                self.assertTrue(any(p.stat().st_size for p in set(self.folder.rglob("*")) - before))


class Library(WindowsCase):
    def setUp(self):
        super().setUp()
        for name in ("include", "lib"):
            (self.folder / name).symlink_to(INSTALLED / name)

    def test_a_program_for_game_file_converter_links_and_runs(self):
        self.copy_ember("hero.dae")
        self.write("a.obj", TRIANGLE)
        self.write("main.cpp", """
            #include <windows.h>
            #include <meshkiln/meshkiln.h>
            #include "wavefront_converter.h"
            #include "collada_converter.h"
            int main() {
                convert_wavefront("a.obj", "raw", "raw-text");
                convert_collada_anim("hero.dae", "raw-skin", NULL, "raw-anim");
            }""")
        self.run_program(MINGW, *re.search(r"^    g\+\+ (.*)", PAGE, re.M)[1].split())
        self.run_program("wine", "a.exe")
        for model, layout in (("a.obj", "raw"), ("a.obj", "raw-text"), ("hero.dae", "raw-skin"),
                              ("hero.dae", "raw-anim")):
            self.assertTrue(self.read(layout) ==
                            self.native("convert", model, "--to", layout, "-o-").stdout, layout)

    def test_the_headers_and_the_import_library_suit_msvc(self):
        # Clang takes the place of Visual C++, and one declaration that of its C library.
        self.copy_ember("hero.dae")
        self.write("sdk/stdio.h", "typedef struct _iobuf FILE;\n")
        source = "".join(f"#include <meshkiln/{name}>\n" for name in HEADERS) + """
            #include <collada_converter.h>
            #include <wavefront_converter.h>
            int main(void) {
                static kiln_error err;
                kiln_scene *scene = kiln_load_file("hero.dae", NULL, &err);
                return scene && kiln_save_file(scene, "a.glb", NULL, &err)
                    ? (int)scene->clip_count : 100;
            }\n"""
        self.write("main.c", source)
        self.write("main.cpp", source)
        words = re.search(r"^    cl (.*)", PAGE, re.M)[1].replace("\\", "/").split()
        compiler = ["clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/W4", "/WX",
                    "/GS-", "/Zl", "/I", "sdk", "/clang:-ffreestanding", "/clang:-pedantic"]
        self.run_program(*compiler, "/Zs", "/Iinclude", "/Iinclude/meshkiln/compat", "main.c")
        self.run_program(*compiler, "/clang:-fhosted", "-fuse-ld=lld", *words,
                         "/link", "/entry:main", "/subsystem:console")
        glb = self.native("convert", "hero.dae", "--to=glb", "-o-").stdout
        self.run_program("wine", "main.exe", status=len(document_of(glb)["animations"]))
        self.assertTrue(self.read("a.glb") == glb)

    def test_the_dll_exports_the_headers_functions_and_needs_only_windows(self):
        def describe(name):
            return self.run_program("x86_64-w64-mingw32-objdump", "-p", INSTALLED / name).stdout

        headers = [path for path in (INSTALLED / "include").rglob("*.h")
                   if path.name not in ("render.h", "export.h")]
        declared = re.findall(rb"^KILN_API [^(]*?(\w+)\(",
                              b"".join(map(Path.read_bytes, headers)), re.M)
        exported = re.findall(rb"^\t\[ *\d+\] (\w+)$", describe("meshkiln.dll"), re.M)
        self.assertIn(b"kiln_load_file", exported)
        self.assertEqual(set(exported), set(declared))
        for name in ("meshkiln.dll", "libmeshkiln-draco.dll", "meshkiln.exe", "obj2jgr.exe"):
            self.assertLessEqual(set(re.findall(rb"DLL Name: (.*)", describe(name))),
                                 {b"KERNEL32.dll", b"msvcrt.dll", b"USER32.dll"})


if __name__ == "__main__":
    with wine():
        unittest.main()
