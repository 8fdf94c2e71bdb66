"""make_wheel.py BUILD DIST: packs the package with the shared library of a build folder.

The libraries that it needs are copied in under names of their own, so that they cannot be confused
with other copies in the process.
"""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from headers import read_version

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]

# Every manylinux system has these, and NumPy needs the last two as well.
SYSTEM = re.compile(r"ld-linux|lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so")

# The library opens these by name, so the files keep theirs. libtiff is left to the system, because
# Debian's links a library that is under the GPL.
OPENED = ("libwebp.so", "libutf8proc.so")

# The Debian packages whose code is compiled or linked into our own two libraries.
BUILT_IN = ("libdraco-dev", "libdragonbox-dev", "libfast-float-dev", "libglu1-mesa-dev",
            "rapidjson-dev", "libstdc++6")

METADATA = """\
Metadata-Version: 2.1
Name: meshkiln
Version: {version}
Summary: Converts, retargets and poses 3D models, with their streams as NumPy arrays
License: MIT
Classifier: Typing :: Typed
Requires-Python: >=3.11
Requires-Dist: numpy>=1.24
Description-Content-Type: text/markdown

{description}"""

WHEEL = "Wheel-Version: 1.0\nGenerator: meshkiln\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def system_library(name: str) -> Path:
    return Path(output_of("cc", f"-print-file-name={name}").strip()).resolve(strict=True)


def bundle(source: Path, target: Path, origins: set[Path]) -> None:
    """Copies a library, and beside it all that it needs. Adds those to `origins`."""
    shutil.copyfile(source, target)
    subprocess.check_call(["strip", "--strip-unneeded", target])
    changes = [["--set-soname", f"meshkiln-{target.name.removeprefix('meshkiln-')}"],
               ["--set-rpath", "$ORIGIN"]]
    for name in output_of("patchelf", "--print-needed", source).split():
        if not SYSTEM.match(name):
            copy = target.with_name(f"meshkiln-{name}")
            changes.append(["--replace-needed", name, copy.name])
            if not copy.exists():
                origins.add(system_library(name))
                bundle(system_library(name), copy, origins)
    for change in changes:
        subprocess.check_call(["patchelf", *change, target])


def add_libraries(build: Path, folder: Path) -> set[Path]:
    """Returns the system's files that were copied."""
    folder.mkdir()
    origins = set(map(system_library, OPENED))
    for path in list(origins):
        bundle(path, folder / output_of("patchelf", "--print-soname", path).strip(), origins)
    for path in (build / "lib" / "libmeshkiln.so", build / "libmeshkiln-draco.so"):
        bundle(path, folder / path.name, origins)
    return origins


def package_of(library: Path) -> str:
    """dpkg may know the file under /lib or /usr/lib."""
    return output_of("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(
        ":")[0]


def add_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir(parents=True)
    shutil.copyfile(PROJECT / "LICENSE", folder / "LICENSE")
    (folder / "NOTICE").write_text(
        "This software is based in part on the work of the Independent JPEG Group.\n\n"
        "The other files here are Debian's notices for the libraries in meshkiln/lib, and the\n"
        "licences that they refer to. They also cover tools and packaging that are not included.\n")
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.txt").write_text(text)
        for path in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text):
            if Path(path).exists():
                shutil.copyfile(path, folder / Path(path).name)


def platform_tag(libraries: Path) -> str:
    """Names the newest glibc whose symbols any of the libraries uses."""
    versions = re.findall(r"GLIBC_2\.(\d+)", output_of("objdump", "-p", *libraries.iterdir()))
    return f"manylinux_2_{max(map(int, versions))}_{platform.machine()}"


def main(build: Path, dist: Path) -> None:
    version = read_version()
    with tempfile.TemporaryDirectory() as root:
        package, info = Path(root, "meshkiln"), Path(root, f"meshkiln-{version}.dist-info")
        shutil.copytree(HERE / "meshkiln", package, ignore=shutil.ignore_patterns("__pycache__"))
        origins = add_libraries(build, package / "lib")
        add_licences({*BUILT_IN, *map(package_of, origins)}, info / "licenses")
        (info / "WHEEL").write_text(WHEEL.format(tag=platform_tag(package / "lib")))
        (info / "METADATA").write_text(METADATA.format(
            version=version, description=(PROJECT / "docs" / "python.md").read_text()))
        dist.mkdir(exist_ok=True)
        for earlier in dist.glob("meshkiln-*.whl"):
            earlier.unlink()
        subprocess.check_call([sys.executable, "-m", "wheel", "pack", "--dest-dir", dist, root])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
