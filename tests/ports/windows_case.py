"""What the tests of the Windows zip share: Wine, a display, and the zip unpacked on drive C."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from viewer_driver import own_display

PROJECT = Path(__file__).resolve().parents[2]
EMBER = PROJECT / "examples" / "ember"
NATIVE = os.path.abspath(os.environ["MESHKILN"])
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "meshkiln"
DRIVE_C = CACHE / "wine" / "drive_c"
INSTALLED = DRIVE_C / "Program Files" / "メッシュ kiln"
MESHKILN = str(INSTALLED / "meshkiln.exe")
MINGW = "x86_64-w64-mingw32-g++-posix"
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"


def windows_path(path):
    return "C:\\" + str(path.relative_to(DRIVE_C)).replace("/", "\\")


def install():
    shutil.rmtree(INSTALLED, ignore_errors=True)
    newest = max((PROJECT / "dist").glob("meshkiln-*-windows-*.zip"), key=os.path.getmtime)
    with zipfile.ZipFile(newest) as archive:
        archive.extractall(DRIVE_C)
    (DRIVE_C / newest.stem).rename(INSTALLED)
    shutil.copyfile(FONT, DRIVE_C / "windows" / "Fonts" / "segoeui.ttf")  # Wine has no Segoe UI


@contextlib.contextmanager
def wine():
    """Wine's prefix is slow to make, so it is kept. Its services start here, with no pipe of a
    test's to hold open."""
    DRIVE_C.parent.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "wine.lock", "w") as lock, own_display() as display:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.environ.update(WINEPREFIX=str(DRIVE_C.parent), WINEDEBUG="-all", DISPLAY=display,
                          WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=", LC_ALL="C.UTF-8",
                          WINEPATH=windows_path(INSTALLED))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
        try:
            subprocess.run(["wine", "wineboot"], check=True, **quiet)
            install()
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], **quiet)
            subprocess.run(["wineserver", "--wait"], **quiet)


class WindowsCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="モデル [1] ", dir=DRIVE_C))
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes()

    def copy_ember(self, name):
        self.write(Path(name).with_name("ember.png"), (EMBER / "ember.png").read_bytes())
        return self.write(name, (EMBER / f"ember{Path(name).suffix.lower()}").read_bytes())

    def run_program(self, *words, status=0, stdin=b""):
        done = subprocess.run(words, cwd=self.folder, input=stdin, capture_output=True, timeout=300)
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr or done.stdout)
        return done

    def meshkiln(self, *words, **options):
        return self.run_program("wine", MESHKILN, *words, **options)

    def native(self, *words, **options):
        return self.run_program(NATIVE, *words, **options)

    def compile(self, name, source):
        self.write(f"{name}.cpp", source)
        self.run_program(MINGW, "-municode", "-static", f"{name}.cpp", "-o", f"{name}.exe")
