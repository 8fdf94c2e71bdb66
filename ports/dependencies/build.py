"""Builds one recipe into a prefix."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .debian import output_of
from .recipes import Recipe
from .targets import TARGETS

JOBS = int(os.environ.get("JOBS") or os.cpu_count() or 1)
COMMON_FLAGS = "-w -DNDEBUG -ffp-contract=off"


def expand(root: Path, patterns: str) -> list[Path]:
    paths: list[Path] = []
    for pattern in patterns.split():
        matches = sorted(root.glob(pattern))
        if not matches:
            raise RuntimeError(f"nothing matches {root / pattern}")
        paths += matches
    return paths


def copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, destination)


def prepare(recipe: Recipe, target: str, root: Path) -> None:
    for name, old, new in recipe.edits:
        text = (root / name).read_text()
        if old not in text:
            raise RuntimeError(f"{root / name} does not hold {old}")
        (root / name).write_text(text.replace(old, new))
    tools = TARGETS[target]
    variables = [f"CMAKE={tools.cmake}", f"CFLAGS={COMMON_FLAGS} {tools.flags}", f"JOBS={JOBS}",
                 f"FLAGS={recipe.extra_flags.get(target, '')}"]
    for command in recipe.commands:
        output_of("env", *variables, "sh", "-ec", command, folder=root)


def compile_archive(recipe: Recipe, target: str, root: Path, prefix: Path, archive: Path) -> None:
    tools = TARGETS[target]
    flags = " ".join([COMMON_FLAGS, tools.flags, recipe.flags, recipe.public_flags,
                      recipe.extra_flags.get(target, "")]).split() + [f"-I{prefix}/include"]

    def compile_file(path: Path) -> str:
        compiler = tools.cc if path.suffix == ".c" else f"{tools.cxx} -fno-exceptions -fno-rtti"
        source = str(path.relative_to(root))
        result = source.replace("/", "_") + ".o"
        output_of(*compiler.split(), *flags, "-c", source, "-o", result, folder=root)
        return result

    with ThreadPoolExecutor(JOBS) as pool:
        objects = list(pool.map(compile_file, expand(root, recipe.sources)))
    archive.unlink(missing_ok=True)
    output_of(*tools.ar.split(), "rcs", str(archive), *objects, folder=root)


def write_module(recipe: Recipe, version: str, prefix: Path) -> None:
    needed = " ".join(f"-l{name}" for name in recipe.needs.split())
    (prefix / f"lib/pkgconfig/{recipe.module}.pc").write_text(
        f"Name: {recipe.module}\nDescription: {recipe.package}\nVersion: {version}\n"
        f"Cflags: -I${{pcfiledir}}/../../include {recipe.public_flags}\n"
        f"Libs: -L${{pcfiledir}}/.. -l{recipe.name} {needed} {recipe.system_libraries}\n")


def build(recipe: Recipe, target: str, root: Path, version: str, prefix: Path) -> None:
    prepare(recipe, target, root)
    for folder, patterns in recipe.headers.items():
        for path in expand(root, patterns):
            copy(path, prefix / "include" / folder / path.name)
    (prefix / "lib/pkgconfig").mkdir(parents=True, exist_ok=True)
    archive = prefix / f"lib/lib{recipe.name}.a"
    if recipe.archive:
        copy(root / recipe.archive, archive)
    elif recipe.sources:
        compile_archive(recipe, target, root, prefix, archive)
    if recipe.module:
        write_module(recipe, version, prefix)
    licence = (f"usr/share/doc/{recipe.package}/copyright" if recipe.is_installed
               else "debian/copyright" if recipe.has_patches else "COPYING")
    copy(root / licence, prefix / f"licenses/{recipe.package}.txt")
