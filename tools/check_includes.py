#!/usr/bin/env python3
"""Checks which headers each folder may include: check_includes.py [ROOT]."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of src may include itself and those of a lower level.
ORDER = ["base", "image", "scene", "anim", "mesh", "io", "compose",
         "formats vector render audio", "info compat"]
LEVELS = {folder: level for level, folders in enumerate(ORDER) for folder in folders.split()}
STANDARD_HEADERS = set(
    """assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads
    time uchar wchar wctype""".split()
)
# Headers of the operating system, and standard ones that act on the whole process.
SYSTEM_HEADER = re.compile(
    r"(sys/.*|linux/.*|unistd|fcntl|dirent|dlfcn|fnmatch|ftw|glob|locale|malloc|poll|pthread|sched"
    r"|signal|spawn|threads|windows)\.h"
)
SYSTEM_FOLDERS = ("src/base/os/", "apps/common/os/")
# The private headers that each part of apps may include.
PRIVATE_HEADERS = {
    "apps/": ("src/base/",),
    "apps/render/video": ("src/audio/",),
    "apps/viewer/": ("src/render/", "src/compose/", "src/audio/", "src/scene/runtime.h"),
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')

Parts = tuple[str, ...]


def locate(root: Path, source: Path, name: str) -> Parts:
    """The header's path below the root, or () if it is not the project's."""
    public = root / "include"
    folders = [source.parent, root / "src", public, public / "meshkiln" / "compat", root]
    for folder in [*folders, root / "apps", *sorted(root.glob("apps/*"))]:
        path = (folder / name).resolve()
        if path.is_file() and path.is_relative_to(root):
            return path.relative_to(root).parts
    return ()


def broken_app_rule(source: str, header: str) -> str | None:
    for folder, allowed in PRIVATE_HEADERS.items():
        if source.startswith(folder) and header.startswith(("apps/", *allowed)):
            return None
    return "this app may include only public headers and src/base"


def broken_rule(source: Parts, header: Parts, name: str) -> str | None:
    if source[0] == "include":
        is_standard = not header and name.removesuffix(".h") in STANDARD_HEADERS
        if is_standard or header[:1] == ("include",):
            return None
        return "a public header includes only public and standard headers"
    if not header:
        if SYSTEM_HEADER.fullmatch(name) and not "/".join(source).startswith(SYSTEM_FOLDERS):
            return f"system calls belong in {' or '.join(SYSTEM_FOLDERS)}"
        return None
    if header[0] == "include":
        return None
    if source[0] == "apps":
        return broken_app_rule("/".join(source), "/".join(header))
    if header[0] != "src":
        return f"src may not include {header[0]}"
    own, other = source[1], header[1]
    if own not in LEVELS or other not in LEVELS:
        return f"{other if own in LEVELS else own} has no level in {Path(__file__).name}"
    if own != other and LEVELS[other] >= LEVELS[own]:
        return f"{own} may not include {other}"
    # The files at the top of formats list the formats, and serve them all.
    if own == other == "formats" and len(source) > 3 and len(header) > 3 and source[2] != header[2]:
        return "no format includes another"
    return None


def faults(root: Path) -> Iterator[str]:
    for top in ("include", "src", "apps"):
        for path in sorted((root / top).rglob("*")):
            if path.suffix not in (".c", ".cpp", ".h"):
                continue
            source = path.relative_to(root)
            for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
                if match := INCLUDE.match(line):
                    if rule := broken_rule(source.parts, locate(root, path, match[1]), match[1]):
                        yield f"{source}:{number}: includes {match[1]}, but {rule}"


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "..").resolve()
    if not (root / "src").is_dir():
        sys.exit(f"{root} has no src folder")
    if found := list(faults(root)):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
